// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are bash
/** Against the real Slurm that `.ci/slurm` starts: `npm run test:slurm`. */
import assert from 'node:assert/strict';
import { existsSync, lstatSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { REPOSITORY, type Report, until } from '../runner/rig.js';
import { ClusterRig, Running, wait } from './cluster-rig.js';

assert.match(
  readFileSync(process.env.SLURM_CONF ?? '/dev/null', 'utf8'),
  /^ClusterName=graftline$/m,
  'these tests run only on the cluster of .ci/slurm',
);

const slurm = async (program: string, ...words: string[]): Promise<string> => (await execa(program, words)).stdout;

/** Every job that Slurm has had for a stage. Each test names its stages in its own way. */
async function jobsOf(stage: string): Promise<{ id: string; state: string }[]> {
  const rows = (await slurm('squeue', '--noheader', '--states=all', '--sort=i', '--format=%i %T %j')).split('\n');
  return rows
    .map((row) => row.split(' '))
    .filter(([, , name]) => name?.slice(0, -13) === `graftline-${stage}`)
    .map(([id, state]) => ({ id, state }));
}

const statesOf = async (stage: string): Promise<string[]> => (await jobsOf(stage)).map(({ state }) => state);

async function untilStates(stage: string, ...states: string[]): Promise<void> {
  for (let tries = 0; tries < 240 && (await statesOf(stage)).join() !== states.join(); tries++) await sleep(500);
  assert.deepEqual(await statesOf(stage), states);
}

const manifestOf = (rig: ClusterRig, stage: string) => JSON.parse(rig.read(`artifacts/p/${stage}/default/job.json`));

/** Saves when it is told to stop, and then exits with 0 and a partial output. Its next start finishes. */
const saving = (name: string, fields = '', tries = 1): string => `
  stages:
    ${name}:
      <<: *steered
      ${fields}
      outputs: {out: o}
      run: |
        touch "$GRAFTLINE_CHECKPOINT/saves"; saves=$(wc -l < "$GRAFTLINE_CHECKPOINT/saves"); echo "start $saves"
        if ((saves == ${tries})); then echo resumed >> o; exit; fi
        trap 'trap "" TERM; echo >> "$GRAFTLINE_CHECKPOINT/saves"; exit 0' TERM
        echo partial > o; echo $$ >> "$T/a.reached"; while :; do sleep 5 & wait; done`;

const held = (name: string, fields = ''): string => `
  stages:
    ${name}: {<<: *steered, ${fields}outputs: {out: o}, run: 'echo working; ${wait('a')}; echo $RANDOM > o'}
    ${name}-after: {inputs: {x: $${name}.out}, outputs: {out: o}, run: cp "$x" o}`;

function assertResumed(rig: ClusterRig, report: Report, stage: string): void {
  assert.equal(report.text(stage), 'resumed\n');
  assert.match(rig.read(`artifacts/p/${stage}/default/job.log`), /start 0\n[\s\S]*start 1\n/);
}

describe('on a real Slurm', { concurrency: true }, () => {
  test('the demo runs, and its results serve a local run', async () => {
    const demo = readFileSync(join(REPOSITORY, 'pipelines/demo.yaml'), 'utf8');
    const rig = new ClusterRig(demo, 'cpus: 1, local: [eval/*]');
    const report = await rig.run();
    assert.equal(report.ran.length, report.jobs.size);
    const [baseline, tuned] = ['baseline', 'fine-tuned'].map((name) => report.job(`quality[system=${name}]`).metrics);
    assert.ok(Number(baseline.bleu) > 50 && Number(tuned.bleu) > 50, JSON.stringify([baseline, tuned]));
    const { provenance } = manifestOf(rig, 'baseline');
    assert.deepEqual([provenance.executor, provenance.threads], ['slurm', 1]);
    assert.match(provenance.engine, /native/);
    assert.deepEqual([await statesOf('baseline'), await statesOf('quality')], [['COMPLETED'], []]);
    assert.deepEqual((await rig.run('--executor', 'local')).ran, []);
  });

  test('200 jobs of a grid finish, none lost or doubled, though the run is killed twice', async () => {
    const twenty = Array.from({ length: 20 }, (_, index) => index);
    const rig = new ClusterRig(
      `
      axes: {a: [${twenty}], b: [${twenty.slice(0, 10)}]}
      stages:
        cell: {<<: *steered, with: {a: $axes.a, b: $axes.b}, outputs: {out: o}, run: echo $a-$b | tee o >> "$T/ran"}
        cells: {inputs: {x: $cell.out@a=*@b=*}, outputs: {out: o}, run: cat "$x"/* > o}`,
      'max_jobs: 12',
    );
    let most = 0;
    const counter = setInterval(async () => {
      most = Math.max(most, (await statesOf('cell')).filter((state) => /PENDING|RUNNING/.test(state)).length);
    }, 1000);
    try {
      for (const count of [30, 100]) {
        const run = rig.begin();
        await until(() => rig.notes('ran').length >= count, `${count} jobs`);
        run.process.kill('SIGKILL');
        await run.process;
      }
      const expected = twenty.flatMap((a) => twenty.slice(0, 10).map((b) => `${a}-${b}`)).sort();
      assert.deepEqual((await rig.run()).text('cells').trim().split('\n').sort(), expected);
      assert.deepEqual(rig.notes('ran').sort(), expected);
    } finally {
      clearInterval(counter);
    }
    assert.equal((await statesOf('cell')).filter((state) => state === 'COMPLETED').length, 200);
    assert.ok(most > 1 && most <= 12, `${most} jobs at once`);
  });

  test("a job gets its resources and the site's options, and local results serve the cluster", async () => {
    const rig = new ClusterRig(
      `
      stages:
        first: {outputs: {out: o}, run: echo 1 > o}
        sized:
          inputs: {x: $first.out}
          resources: {cpus: 3, gpus: 1, memory: 1G, time: 2h}
          outputs: {out: o}
          run: echo $GRAFTLINE_CPUS $CUDA_VISIBLE_DEVICES $ORDER \${SLURM_JOB_ID-hidden} > o`,
    );
    rig.setSite(
      'partition: main, account: lab, sbatch: [--comment=a b], stages: {siz*: {partition: spare, gpu_type: plain, memory: 2G, prelude: export ORDER=node}}',
      'prelude: export ORDER=${ORDER-}+site',
    );
    await rig.run('first', '--executor', 'local');
    // As if the run were itself a job, of a user with habits.
    Object.assign(rig.env, { SLURM_JOB_ID: '1', SLURM_MEM_PER_CPU: '1', SBATCH_WAIT: '1', SQUEUE_PARTITION: 'main' });
    const report = await rig.run();
    assert.deepEqual([report.ran, report.text('sized')], [['sized'], '3 0 node+site hidden\n']);
    const job = await slurm('scontrol', 'show', 'job', manifestOf(rig, 'sized').provenance.slurm_job);
    const facts = 'Partition=spare Account=lab NumCPUs=3 MinMemoryNode=2G TimeLimit=02:00:00 Requeue=0 gpu:plain:1';
    for (const fact of [...facts.split(' '), 'Comment=a b']) assert.ok(job.includes(fact), `${fact} in ${job}`);
  });

  test('a secret reaches the job and no file, and odd text stays text', async () => {
    const rig = new ClusterRig(`
      axes: {v: ["a b'; touch hurt; %j\\n#SBATCH --hold"]}
      stages:
        odd:
          with: {v: $axes.v}
          secrets: [TOKEN]
          outputs: {out: o}
          run: echo "$TOKEN"; echo "{\\"t\\":\\"$TOKEN\\"}" > "$GRAFTLINE_METRICS"; echo "\${#TOKEN} $v" > o`);
    rig.env.GRAFTLINE_ARTIFACTS = rig.path(`it's 100%j "$(touch hurt)"`);
    rig.env.TOKEN = "hunter2,='secret'";
    await rig.run('--detach');
    await untilStates('odd', 'COMPLETED');
    const paths = readdirSync(rig.folder, { recursive: true }).map((name) => rig.path(String(name)));
    const isBad = (path: string) =>
      /\/hurt$/.test(path) || (lstatSync(path).isFile() && readFileSync(path).includes('hunter2'));
    assert.deepEqual(paths.filter(isBad), []);
    const [{ id }] = await jobsOf('odd');
    const known = [
      await slurm('scontrol', 'show', 'job', id),
      await slurm('scontrol', 'write', 'batch_script', id, '-'),
    ];
    assert.doesNotMatch(known.join(), /hunter2/);
    rig.env.TOKEN = 'renewed';
    const [job] = (await rig.run()).jobs.values();
    assert.equal(readFileSync(job.outputs.out, 'utf8'), "17 a b'; touch hurt; %j\n#SBATCH --hold\n");
    assert.deepEqual(job.metrics, { t: '***' });
  });

  test('Ctrl-C cancels running and queued jobs, which save', async () => {
    const rig = new ClusterRig(
      `${saving('halted')}\n    parked: {run: 'true'}`,
      'stages: {parked: {sbatch: [--hold]}}',
    );
    const run = rig.begin();
    await rig.reached('a');
    await run.says(/parked: Slurm job \d+ is pending \(JobHeldUser\), and will not start/);
    run.process.kill('SIGINT');
    assert.equal((await run.ends(130)).job('halted').reason, 'interrupted');
    assert.deepEqual([await statesOf('halted'), await statesOf('parked')], [['CANCELLED'], ['CANCELLED']]);
    assert.equal((await rig.run('halted', '--executor', 'local')).text('halted'), 'resumed\n');
  });

  test('a job that someone cancels fails, though it exits with 0, and is not submitted again', async () => {
    const rig = new ClusterRig(saving('dropped'));
    const run = rig.begin();
    await rig.reached('a');
    await slurm('scancel', (await jobsOf('dropped'))[0].id);
    assert.match((await run.ends(1)).job('dropped').reason, /^Slurm job \d+ was cancelled$/);
    assert.deepEqual(await statesOf('dropped'), ['CANCELLED']);
  });

  test('a job that Slurm requeues goes on from its checkpoint, and is not doubled', async () => {
    const rig = new ClusterRig(saving('requeued'), 'sbatch: [--requeue]');
    const run = rig.begin();
    await rig.reached('a');
    await slurm('scontrol', 'requeue', (await jobsOf('requeued'))[0].id);
    assertResumed(rig, await run.ends(0), 'requeued');
    assert.deepEqual(await statesOf('requeued'), ['COMPLETED']);
  });

  test('a pre-empted job saves, and is resubmitted', async () => {
    const rig = new ClusterRig(saving('yielding', 'resources: {gpus: 1}'), 'partition: spare, gpu_type: contested');
    const run = rig.begin();
    await rig.reached('a');
    await slurm('sbatch', '--gres=gpu:contested:1', '--output=/dev/null', '--chdir=/', '--wrap=true');
    const report = await run.ends(0);
    assertResumed(rig, report, 'yielding');
    assert.match(report.stderr, /was pre-empted; it starts again/);
  });

  test("Slurm's warning of the time limit makes a job save, and it is resubmitted", async () => {
    const rig = new ClusterRig(saving('warned', 'resources: {time: 1h}'));
    const run = rig.begin();
    await rig.reached('a');
    await slurm('scontrol', 'update', `JobId=${(await jobsOf('warned'))[0].id}`, 'EndTime=now+55');
    const report = await run.ends(0);
    assertResumed(rig, report, 'warned');
    assert.match(report.stderr, /reached its time limit; it starts again/);
  });

  test('training that is warned half way goes on to the weights of an unbroken local one', async () => {
    const rig = new ClusterRig(
      `
      stages:
        text: {uses: corpus/generate, with: {pairs: 2000, test_pairs: 10}}
        learner:
          uses: model/train
          inputs: {corpus: $text.train}
          with: {layers: 1, width: 32, batch_tokens: 600, epochs: 10}
          resources: {cpus: 1}`,
      'local: text',
    );
    const run = rig.begin();
    const [, id] = await run.says(/Slurm job (\d+) is running/);
    const events = `${rig.workFolders[0]}/events.jsonl`;
    await until(() => existsSync(events) && readFileSync(events, 'utf8').includes('"step '), 'the first step');
    await slurm('scancel', '--batch', '--signal=USR2', id);
    const weights = (report: Report) => readFileSync(`${report.job('learner').outputs.model}/model.safetensors`);
    const resumed = weights(await run.ends(0));
    assert.match(rig.read('artifacts/p/learner/default/job.log'), /resumed from step \d+/);
    assert.ok(resumed.equals(weights(await rig.run('--executor', 'local', '--force', 'learner'))));
  });

  test('TIMEOUT with exit code 0 is no success', async () => {
    const rig = new ClusterRig(saving('overdue', 'resources: {time: 1h}'), 'sbatch: [--signal=B:CONT@1]');
    const run = rig.begin();
    await rig.reached('a');
    await slurm('scontrol', 'update', `JobId=${(await jobsOf('overdue'))[0].id}`, 'EndTime=now+2');
    assertResumed(rig, await run.ends(0), 'overdue');
    assert.deepEqual(await statesOf('overdue'), ['TIMEOUT', 'COMPLETED']);
  });

  test('resubmissions are bounded, and need a checkpoint', async () => {
    const rig = new ClusterRig(
      `${saving('endless', 'resources: {time: 5s}', 9)}\n    forgetful: {resources: {time: 1s}, run: sleep 200}`,
      'resubmit: 2',
    );
    const report = await rig.fail('--keep-going');
    assert.match(report.job('endless').reason, /time limit, after 2 resubmissions; .*p\.yaml:5:\d+: raise "time"/);
    assert.match(report.job('forgetful').reason, /time limit, and has no checkpoint/);
    assert.deepEqual([(await jobsOf('endless')).length, (await jobsOf('forgetful')).length], [3, 1]);
  });

  test('a job past its memory, a failing one and a refused one each say why', async () => {
    const rig = new ClusterRig(
      `
      stages:
        hungry:
          resources: {memory: 150M}
          run: python3 -c "import time; x = b'x' * 300_000_000; time.sleep(200)"
        failing: {run: echo last words; exit 3}
        astray: {run: 'true'}`,
      'stages: {astray: {partition: nowhere}}',
    );
    const report = await rig.fail('--keep-going');
    assert.match(report.job('hungry').reason, /ran out of memory; p\.yaml:3:\d+: raise "memory"/);
    assert.match(report.stderr, /failing: exit code 3\n {2}\| last words/);
    assert.match(report.job('astray').reason, /invalid partition/i);
    assert.match((await rig.expect(1, 'doctor')).stdout, /slurm +PROBLEM: graftline\.site\.yaml:2:\d+: .*partition/);
    rig.setSite('stages: {astray: {gpu_type: plain}}');
    assert.match((await rig.expect(0, 'doctor')).stdout, /slurm .*would accept 2 kinds/);
  });

  for (const signal of ['SIGKILL', 'SIGHUP'] as const) {
    test(`after ${signal} the job goes on, and the next run reattaches`, async () => {
      const stage = signal.toLowerCase();
      const rig = new ClusterRig(held(stage));
      const first = rig.begin();
      await rig.reached('a');
      first.process.kill(signal);
      await first.process;
      const second = rig.begin();
      await second.says(/Slurm job \d+ is running/);
      rig.release('a');
      assert.deepEqual((await second.ends(0)).ran, [stage, `${stage}-after`]);
      assert.deepEqual([await statesOf(stage), rig.notes('a.reached').length], [['COMPLETED'], 1]);
    });
  }

  test('a detached job is shown, followed, safe from gc, and collected by a local run', async () => {
    const rig = new ClusterRig(
      `
      stages:
        large: {outputs: {out: o}, run: head -c 40000000 /dev/zero > o}
        away: {<<: *steered, uses: ./away.ts, inputs: {x: $large.out}}
        later: {inputs: {x: $away.metrics}, outputs: {out: o}, run: cp "$x" o}`,
      'local: large',
      {
        'away.ts': `
          import { appendFileSync, existsSync, readFileSync } from 'node:fs';
          import { setTimeout as sleep } from 'node:timers/promises';
          export default { inputs: { x: { kind: 'file', description: '' } }, async run(job) {
            job.progress({ done: 1, total: 4, detail: 'step 1' });
            appendFileSync(process.env.T + '/a.reached', process.pid + '\\n');
            while (!existsSync(process.env.T + '/a.go')) await sleep(200);
            console.log('last words');
            return { bytes: readFileSync(job.inputs.x).length };
          } };`,
      },
    );
    const left = await rig.run('--detach');
    assert.deepEqual(
      [left.ran, left.with('submitted'), left.job('later').reason],
      [['large'], ['away'], 'waits for away'],
    );
    await rig.reached('a');
    assert.deepEqual((await rig.run('--detach')).with('submitted'), ['away']);
    assert.match((await rig.status()).job('away').reason, /^Slurm job \d+ is running on \S+, 25%, step 1$/);
    const logs = new Running(rig.start('logs', 'p.yaml', 'away', '--follow'));
    await logs.says(/away: Slurm job \d+ is running on \S+, 25%/);
    const local = rig.begin('--executor', 'local');
    await local.says(/Slurm job \d+ is running/);
    local.process.kill('SIGKILL');
    await local.process;
    assert.match(
      (await rig.expect(0, 'gc', '--yes', '--uncollected', '--evict', 'large')).stderr,
      /Kept: 1 cluster job/,
    );
    rig.release('a');
    assert.equal((await logs.process).stdout, 'last words');
    await untilStates('away', 'COMPLETED');
    assert.match((await rig.status()).job('away').reason, /has ended \(completed\); run again to collect it/);
    await rig.expect(0, 'gc', '--yes', '--forget', 'p.yaml');
    assert.equal((await rig.run('--executor', 'local')).text('later'), '{"bytes":40000000}\n');
    assert.deepEqual([rig.notes('a.reached').length, await statesOf('later'), rig.workFolders], [1, [], []]);
  });

  test('a large input that was edited while no run watched, even if undone, spoils the result', async () => {
    const rig = new ClusterRig(held('exposed', 'inputs: {x: large}, '));
    rig.write('large', Buffer.alloc(40_000_000));
    await rig.run('--detach');
    await rig.reached('a');
    const { atime, mtime } = statSync(rig.path('large'));
    rig.write('large', Buffer.alloc(40_000_000));
    utimesSync(rig.path('large'), atime, mtime);
    rig.release('a');
    await untilStates('exposed', 'FAILED');
    assert.match((await rig.fail()).job('exposed').reason, /large changed after the job was submitted/);
  });

  test("a program that changed while the job was queued, or that a node's prelude swaps, is noticed", async () => {
    const rig = new ClusterRig('stages: {tooled: {outputs: {out: o}, run: mytool > o}}', 'sbatch: [--hold]');
    for (const folder of ['bin', 'other']) rig.write(`${folder}/mytool`, `#!/bin/sh\necho ${folder}\n`, 0o755);
    rig.env.PATH = `${rig.path('bin')}:${process.env.PATH}`;
    const run = rig.begin();
    const [, id] = await run.says(/Slurm job (\d+) is pending/);
    rig.edit('echo bin', 'echo new', 'bin/mytool');
    await slurm('scontrol', 'release', id);
    assert.match((await run.ends(1)).job('tooled').reason, /the program "mytool" is not as its key has it/);
    rig.setSite('prelude: PATH=$PWD/other:$PATH');
    assert.match((await rig.fail()).job('tooled').reason, /the program "mytool" is not as its key has it/);
  });

  test('--force replaces a job that was not forced, and its own is collected by any later run', async () => {
    const rig = new ClusterRig(held('forced'));
    await rig.run('forced', '--detach');
    await rig.reached('a');
    await rig.run('forced', '--force', 'forced', '--detach');
    await rig.run('forced', '--force', 'forced', '--detach');
    rig.release('a');
    const first = (await rig.run('forced')).job('forced').outputs.out;
    await rig.run('forced', '--force', 'forced', '--detach');
    assert.notEqual((await rig.run('forced')).job('forced').outputs.out, first);
    assert.deepEqual(await statesOf('forced'), ['CANCELLED', 'COMPLETED', 'COMPLETED']);
  });

  test('a job that an edit has orphaned is named, and gc drops it only when told', async () => {
    const rig = new ClusterRig('stages: {orphan: {run: echo 1}}');
    await rig.run('--detach');
    const [folder] = rig.workFolders;
    rig.edit('echo 1', 'echo 2');
    assert.match((await rig.run()).stderr, /Slurm job \d+ was submitted for it under another key/);
    await untilStates('orphan', 'COMPLETED', 'COMPLETED');
    await rig.expect(0, 'gc', '--yes');
    assert.ok(existsSync(folder));
    await rig.expect(0, 'gc', '--yes', '--uncollected');
    assert.ok(!existsSync(folder));
  });
});
