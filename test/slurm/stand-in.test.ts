/** What one healthy node cannot show: a busy controller, several clusters, lost nodes and a slow file system. */
import assert from 'node:assert/strict';
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { StandIn } from './stand-in.js';

const ONE = `stages: {a: {<<: *steered, inputs: {x: p.yaml}, outputs: {out: o}, run: echo ran >> "$T/ran"; echo whole > o}}`;
const refusal = (words: string): string => `echo "sbatch: error: ${words}" >&2; exit 1`;
const TIMED_OUT = refusal('Batch job submission failed: Socket timed out on send/recv operation');

describe('with a stand-in for Slurm', { concurrency: 4 }, () => {
  test("chatter around the id is ignored, and the cluster's name is kept", async () => {
    const rig = new StandIn(ONE);
    rig.does(
      'sbatch',
      'accept; echo "error: mind your quota" >&2; printf "You have 9 hours left\\n$id;west\\nBye\\n"; exit',
    );
    const run = rig.begin();
    await rig.complete(1);
    await run.ends(0);
    assert.ok(rig.notes('squeue.calls').every((call) => call.includes('--clusters=west')));
  });

  test('a submission that timed out, but was accepted, is not repeated', async () => {
    const rig = new StandIn(ONE);
    rig.does('sbatch', `accept; ${TIMED_OUT}`);
    const run = rig.begin();
    await run.says(/Slurm job 1 is pending/);
    await rig.complete(1);
    await run.ends(0);
    assert.equal(rig.submissions, 1);
  });

  test('one that shows only after it was repeated does nothing', async () => {
    const rig = new StandIn(ONE);
    rig.does('sbatch', `if ((id == 1)); then ${TIMED_OUT}; fi`);
    const run = rig.begin();
    await rig.accepted(2);
    assert.equal(await rig.play(1), 1);
    await rig.complete(2);
    await run.ends(0);
    assert.deepEqual(rig.notes('ran'), ['ran']);
  });

  for (const isAccepted of [true, false]) {
    test(`a run that is killed inside sbatch, ${isAccepted ? 'after' : 'before'} Slurm accepts, loses nothing`, async () => {
      const rig = new StandIn(ONE);
      rig.does('sbatch', `if ((id == 1)); then ${isAccepted ? 'accept' : ':'}; kill -KILL $PPID; exit; fi`);
      await rig.begin().process;
      const run = rig.begin();
      await rig.complete(isAccepted ? 1 : 2);
      await run.ends(0);
      assert.deepEqual([rig.submissions, rig.notes('ran')], [isAccepted ? 1 : 2, ['ran']]);
    });
  }

  test("the site's limit on submissions is waited out", async () => {
    const rig = new StandIn(ONE);
    rig.does('sbatch', `if ((id < 4)); then ${refusal('QOSMaxSubmitJobPerUserLimit')}; fi`);
    assert.match((await rig.run('--detach')).job('a').reason, /has not taken it yet.*QOSMaxSubmit/);
    const run = rig.begin();
    await rig.complete(4);
    assert.equal((await run.ends(0)).stderr.match(/waiting to try again/g)?.length, 1);
  });

  test('all jobs share each query, and one that fails or lacks them fails nothing', async () => {
    const rig = new StandIn('axes: {n: [1, 2, 3, 4, 5, 6]}\nstages: {a: {with: {n: $axes.n}, run: "true"}}');
    const run = rig.begin();
    await rig.accepted(6);
    const began = Date.now();
    const before = rig.notes('squeue.calls').length;
    rig.does('squeue', 'echo "Unable to contact slurm controller" >&2; exit 1');
    await rig.queried(3);
    rig.does('squeue', 'test -e glitch || { touch glitch; exit; }');
    await rig.queried(3);
    assert.ok(rig.notes('squeue.calls').length - before <= (Date.now() - began) / 100 + 1);
    for (const id of [1, 2, 3, 4, 5, 6]) await rig.complete(id);
    const report = await run.ends(0);
    assert.deepEqual([rig.submissions, report.stderr.match(/Unable to contact/g)?.length], [6, 1]);
  });

  test('a job that cannot be cancelled keeps its folder from other runs', async () => {
    const rig = new StandIn(ONE);
    const run = rig.begin();
    await run.says(/is pending/);
    rig.does('squeue', 'exit 1');
    const again = setInterval(() => run.process.kill('SIGINT'), 400);
    assert.match((await run.ends(130).finally(() => clearInterval(again))).job('a').reason, /may still be running/);
    // A machine without Slurm.
    rig.env.PATH = rig.path('nothing');
    assert.match((await rig.fail('--executor', 'local')).job('a').reason, /job 1 may still be at work on it/);
    rig.env.PATH = process.env.PATH;
    await rig.play(1);
    rig.env.PATH = rig.path('nothing');
    assert.equal((await rig.run('--executor', 'local')).text('a'), 'whole\n');
  });

  test('an order, an input, a report and an output may each show late', async () => {
    const rig = new StandIn(ONE);
    const run = rig.begin();
    await rig.accepted(1);
    const [folder, exchange] = [rig.argument(1, 'chdir'), rig.exchange(1)];
    const [order, input] = [`${exchange}/order.json`, `${folder}/inputs/x.yaml`].map((path) => rig.hide(path));
    const job = rig.play(1);
    await rig.queried(3);
    order();
    await rig.queried(2);
    assert.deepEqual(rig.notes('ran'), []);
    input();
    await job;
    const report = rig.hide(`${exchange}/report.json`);
    writeFileSync(`${folder}/run/o`, 'wh');
    rig.list(1, 'COMPLETED');
    await rig.queried(2);
    report();
    await new Promise((later) => setTimeout(later, 1500));
    appendFileSync(`${folder}/run/o`, 'ole\n');
    assert.deepEqual([(await run.ends(0)).text('a'), rig.submissions], ['whole\n', 1]);
  });

  test('an output that is later than file_wait is kept for the next run', async () => {
    const rig = new StandIn(ONE, 'file_wait: 0.5s');
    const run = rig.begin();
    await rig.accepted(1);
    await rig.play(1);
    const output = rig.hide(`${rig.argument(1, 'chdir')}/run/o`);
    rig.list(1, 'COMPLETED');
    assert.match((await run.ends(1)).job('a').reason, /files are not here.*file_wait/);
    output();
    assert.deepEqual([(await rig.run()).text('a'), rig.submissions], ['whole\n', 1]);
  });

  test('a job can be collected again when a run dies before its result is recorded', async () => {
    const rig = new StandIn(ONE);
    await rig.run('--detach');
    await rig.complete(1);
    // The folder cannot be thrown away, so it stays as it is at the last moment of publishing.
    rig.write('artifacts/.store/trash', '');
    await rig.run();
    for (const name of ['trash', 'results', 'cache.db'])
      rmSync(rig.path(`artifacts/.store/${name}`), { recursive: true });
    const report = await rig.run();
    assert.deepEqual([report.ran, report.text('a'), rig.submissions], [['a'], 'whole\n', 1]);
    await rig.expect(0, 'verify');
  });

  test('a job on a lost node is replaced only when Slurm does not bring it back, and not for ever', async () => {
    const rig = new StandIn(ONE, 'resubmit: 1');
    const run = rig.begin();
    await rig.accepted(1);
    rig.does('squeue', 'if test -e once; then echo PENDING > 1.state; else touch once; echo NODE_FAIL > 1.state; fi');
    await rig.queried(4);
    assert.equal(rig.submissions, 1);
    rig.does('squeue', 'for file in *.state; do echo NODE_FAIL > $file; done');
    assert.match((await run.ends(1)).job('a').reason, /job 2 lost its node, after 1 resubmission;/);
  });

  test('a job that Slurm itself requeues too often fails', async () => {
    const rig = new StandIn(ONE);
    const run = rig.begin();
    await rig.accepted(1);
    assert.equal(await rig.play(1, 4), 1);
    rig.list(1, 'FAILED');
    assert.match((await run.ends(1)).job('a').reason, /requeued it 4 times/);
  });

  const ENDINGS: Record<string, [(rig: StandIn) => Promise<unknown> | unknown, RegExp]> = {
    'is listed as out of memory': [(rig) => rig.list(1, 'OUT_OF_MEMORY'), /out of memory; .*site\.yaml:2:\d+: raise/],
    'is forgotten, with an OOM kill in its log': [
      (rig) => {
        appendFileSync(
          `${rig.exchange(1)}/slurm.log`,
          'slurmstepd: error: Detected 1 oom_kill event in StepId=1.batch.',
        );
        rig.list(1);
      },
      /out of memory/,
    ],
    'has a state of a later Slurm': [
      async (rig) => {
        rig.list(1, 'EVAPORATED');
        await rig.queried(1);
        rig.list(1);
      },
      /ended as EVAPORATED/,
    ],
    'is listed as completed, with no report': [
      (rig) => {
        rig.hide(`${rig.exchange(1)}/report.json`);
        rig.list(1, 'COMPLETED');
      },
      /ended with no report/,
    ],
  };
  for (const [how, [end, reason]] of Object.entries(ENDINGS)) {
    test(`a job that exits with 0 but ${how} is no success`, async () => {
      const rig = new StandIn(ONE, 'memory: 1G, resubmit: 0, file_wait: 0.5s');
      const run = rig.begin();
      await rig.accepted(1);
      assert.equal(await rig.play(1), 0);
      await end(rig);
      assert.match((await run.ends(1)).job('a').reason, reason);
    });
  }

  test("a job that the queue has forgotten is collected, and another's job with its id is left alone", async () => {
    const rig = new StandIn(ONE);
    await rig.run('--detach');
    await rig.play(1);
    rig.does('squeue', 'echo "1|RUNNING|node1|None|graftline-a-0123456789ab"; exit');
    assert.match((await rig.status()).job('a').reason, /job 1 is no longer in the queue; run again to collect it/);
    assert.deepEqual([(await rig.run()).text('a'), rig.submissions, rig.notes('scancel.calls')], ['whole\n', 1, []]);
  });

  test('a job whose log cannot be opened on the node is tried again', async () => {
    const rig = new StandIn(ONE);
    const run = rig.begin();
    await rig.accepted(1);
    rig.list(1, 'FAILED');
    await rig.complete(2);
    assert.match((await run.ends(0)).stderr, /job 1 ended without starting; it starts again/);
  });

  test('the engine is installed before any job that needs it is submitted', async () => {
    const rig = new StandIn(
      `
      axes: {seed: [1, 2, 3]}
      stages:
        data: {uses: corpus/generate, with: {pairs: 50, test_pairs: 5}}
        model: {uses: model/train, inputs: {corpus: $data.train}, with: {seed: $axes.seed}}`,
      'local: [corpus/*]',
    );
    rig.write('bin/c++', `#!/bin/sh\necho >> ${rig.control}/compiled; echo no compiler; exit 1\n`, 0o755);
    Object.assign(rig.env, { GRAFTLINE_CACHE: rig.path('cache'), CXX: 'c++', GRAFTLINE_ENGINE: undefined });
    assert.match(
      (await rig.fail('--keep-going')).job('model[seed=2]').reason,
      /engine could not be installed.*no compiler/,
    );
    assert.deepEqual([rig.notes('compiled').length, rig.submissions], [1, 0]);
    rig.env.GRAFTLINE_ENGINE = 'wasm';
    assert.equal((await rig.run('--detach', '--jobs', '2')).with('submitted').length, 2);
    assert.deepEqual([rig.submissions, rig.argument(1, 'cpus-per-task')], [2, '4']);
  });
});
