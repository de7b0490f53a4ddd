/**
 * `npm run test:package`: installs the package into an empty folder, as a user would, and uses it there. It takes
 * `npm pack`'s tarball, or what GRAFTLINE_PACKAGE names, such as a git URL.
 */
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { execa } from 'execa';
import { examplesIn, page } from '../pipelines/pages.js';
import { REPOSITORY } from '../runner/rig.js';
import { scratch } from '../stages/harness.js';

const folder = scratch({ 'package.json': '{}\n' });
const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
const write = (name: string, text: string): void => writeFileSync(join(folder, name), text);
const here = execa({ cwd: folder, env: { GRAFTLINE_ENGINE: 'native', GRAFTLINE_ARTIFACTS: undefined } });
const graftline = (...words: string[]) => here('node_modules/.bin/graftline', words);

async function pack(): Promise<string> {
  const destination = scratch();
  await execa('npm', ['pack', '--pack-destination', destination], { cwd: REPOSITORY });
  return join(destination, readdirSync(destination)[0]);
}

before(async () => {
  const source = process.env.GRAFTLINE_PACKAGE ?? (await pack());
  // Where better-sqlite3 finds no binary to download, optimizing SQLite would take over a minute.
  await here('npm', ['install', '--no-audit', '--prefer-offline', source], { env: { CFLAGS: '-O0', CXXFLAGS: '-O0' } });
});

test('installing runs no script that could download TensorFlow, and brings the manual but no tests', () => {
  const { packages } = JSON.parse(read('package-lock.json'));
  const scripted = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
  assert.deepEqual(scripted, ['node_modules/better-sqlite3', 'node_modules/esbuild']);
  assert.equal(read('node_modules/graftline/docs/first-experiment.md'), page('docs/first-experiment.md'));
  assert.ok(!existsSync(join(folder, 'node_modules/graftline/dist/test')));
});

test('the starter trains on the native engine, and its study can be shown and packed', async () => {
  await graftline('init', 'demo.yaml');
  const { jobs } = JSON.parse((await graftline('run', 'demo.yaml', '--json')).stdout);
  assert.ok(jobs.find(({ stage }) => stage === 'quality').metrics.bleu > 80);
  assert.match(JSON.parse(read('artifacts/demo/baseline/default/job.json')).provenance.engine, /TensorFlow 2/);
  assert.match((await graftline('table', 'demo.yaml')).stdout, /^fine-tuned +\d/m);
  await graftline('archive', 'demo.yaml', '-o', 'demo.tar.gz');
  await graftline('verify', 'demo.tar.gz');
});

test("the manual's stage and script compile against its types, and run", async () => {
  const [stage, pipeline] = examplesIn('docs/writing-a-stage.md');
  write('long-lines.ts', stage.text);
  write('sweep.mts', examplesIn('docs/library.md', 'ts')[0].text);
  write('study.yaml', `axes: {seed: [1, 2, 3]}\n${pipeline.text.replace('words: 7', 'words: $axes.seed')}`);
  write('train.en', 'one\none two\n');
  const types = ['--types', 'node', '--typeRoots', join(REPOSITORY, 'node_modules/@types')];
  const compile = (...files: string[]) =>
    here(join(REPOSITORY, 'node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', ...types, ...files]);
  await compile('long-lines.ts', 'sweep.mts');
  const { stdout } = await here(process.execPath, ['sweep.mjs']);
  assert.match(stdout, /^2 of 2 jobs to run\n.*{ seed: '1' } long\.kept 2 .*{ seed: '2' } long\.kept 1 /s);

  write('wrong.ts', stage.text.replace('settings.words)', 'settings.wrods)'));
  await assert.rejects(compile('wrong.ts'), /'wrods' does not exist/);
});
