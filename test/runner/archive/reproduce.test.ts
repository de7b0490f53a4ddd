import assert from 'node:assert/strict';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { scratch } from '../../stages/harness.js';
import { REPOSITORY, Rig } from '../rig.js';
import { archive, emptyRig, type Parsed } from './packing.js';

/** The test decides what `drift` reads from outside its key. */
const DRIFTING = `
  stages:
    steady: {outputs: {out: o}, run: 'echo same > "$out"'}
    drift: {<<: *steered, inputs: {text: $steady.out}, outputs: {out: drift.txt}, run: 'cat "$text" "$T/number" > "$out"'}
    score:
      inputs: {text: $drift.out}
      outputs: {out: o}
      run: |
        cp "$text" "$out"
        echo "{\\"bleu\\": $(tail -1 "$text")}" > "$GRAFTLINE_METRICS"
    lines: {inputs: {text: $drift.out}, outputs: {out: o}, run: 'wc -l < "$text" > "$out"'}`;

test('each job is the same, close or different, and the first difference is traced to its job, file and line', async () => {
  const rig = new Rig(DRIFTING);
  rig.env.TMPDIR = scratch();
  const say = (number: string): void => writeFileSync(`${rig.control}/number`, `${number}\n`);
  say('30');
  await rig.run();
  const file = await archive(rig, '--allow-private');
  assert.match((await rig.expect(0, 'reproduce', file)).stdout, /4 jobs: 4 same bytes\.$/);
  assert.deepEqual(readdirSync(rig.env.TMPDIR), []);

  say('30.2');
  const { stdout } = await rig.expect(1, 'reproduce', file, '--dir', 'again');
  assert.match(stdout, /^same metrics +score +o differs from line 2; bleu 30 -> 30.2$/m);
  assert.match(stdout, /2 same bytes, 1 same metrics, 1 different/);
  assert.match(stdout, /first difference arose in drift: drift.txt differs from line 2.\n.*not deterministic/);
  assert.equal(rig.read('again/project/artifacts/p/drift/default/drift.txt'), 'same\n30.2\n');
  const statuses = async (...args: string[]): Promise<string[]> =>
    JSON.parse((await rig.expect(1, 'reproduce', file, '--json', ...args)).stdout).jobs.map(
      ({ stage, status, isOrigin }: Parsed) => `${stage} ${status}${isOrigin ? ' first' : ''}`,
    );
  assert.deepEqual(await statuses('--tolerance', '0.1'), [
    'steady same',
    'drift different first',
    'score different',
    'lines same',
  ]);
  rmSync(`${rig.control}/number`);
  assert.deepEqual(await statuses(), ['steady same', 'drift failed first', 'score blocked', 'lines blocked']);
});

test('a difference is put down to another program, or to an edit that was accepted as harmless', async () => {
  const rig = new Rig(`stages: {use: {outputs: {out: o}, run: 'mytool > "$out"'}}`);
  rig.write('bin/mytool', '#!/bin/bash\necho v1\n', 0o755);
  Object.assign(rig.env, { PATH: `${rig.path('bin')}:${process.env.PATH}`, TMPDIR: scratch() });
  await rig.run();
  rig.edit('mytool >', 'mytool | tr v w >');
  await rig.expect(0, 'accept', 'p.yaml', 'use');
  const file = await archive(rig);
  rig.edit('v1', 'v2', 'bin/mytool');
  const { stdout } = await rig.expect(1, 'reproduce', file);
  assert.match(stdout, /accepted after this: the command changed\n +the program mytool changed/);
});

test('the demo reproduces byte for byte', async () => {
  const rig = emptyRig();
  await rig.expect(0, 'run', `${REPOSITORY}pipelines/demo.yaml`);
  await rig.expect(0, 'archive', `${REPOSITORY}pipelines/demo.yaml`, '-o', 'demo.tar.gz');
  assert.match((await rig.expect(0, 'reproduce', 'demo.tar.gz')).stdout, /^(\d\d) jobs: \1 same bytes\.$/m);
});
