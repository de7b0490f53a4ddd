import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Job } from '../../runner/expand/job.js';
import { loadProject } from '../../runner/project.js';
import { Pace } from '../../runner/report/pace.js';
import { Capacity } from '../../runner/schedule/capacity.js';
import { PATIENCE_MS, ReadyQueue } from '../../runner/schedule/queue.js';
import { hold, Rig } from './rig.js';

const GIB = 1024 ** 3;

/** A queue of jobs with the given resources, in order of priority. `parallel` makes one elastic. */
async function queueOf(needs: string[], jobs?: number) {
  const stages = needs.map((need, n) => `  s${n}: {run: 'true', resources: {${need === 'parallel' ? '' : need}}}`);
  const project = await loadProject({ file: new Rig(`stages:\n${stages.join('\n')}`).path('p.yaml') });
  const elastic = (job: Job) =>
    ({ ...job, stage: { ...job.stage, work: { kind: 'built-in', definition: { parallel: true } } } }) as Job;
  const all = project.jobs.map((job, n) => (needs[n] === 'parallel' ? elastic(job) : job));
  const queue = new ReadyQueue(
    new Capacity({ cpus: 8, memory: 16 * GIB, gpus: ['3', '5'] }, jobs),
    new Map(all.map((job, n) => [job, -n])),
  );
  for (const job of all) queue.add(job);
  const grants = new Map();
  const start = () => {
    const started: string[] = [];
    for (let next = queue.next(); next; next = queue.next()) {
      grants.set(next.job.stage.name, next.grant);
      started.push(`${next.job.stage.name} ${next.grant.cpus} ${next.grant.devices}`.trim());
    }
    return started;
  };
  return { start, finish: (name: string) => queue.release(grants.get(name)) };
}

test('cores are honoured, and small jobs do not pass one that waits for them', async () => {
  const { start, finish } = await queueOf(['cpus: 6', 'cpus: 4', '', 'cpus: 100']);
  assert.deepEqual(start(), ['s0 6']);
  finish('s0');
  assert.deepEqual(start(), ['s1 4', 's2 1']);
  finish('s1');
  finish('s2');
  assert.deepEqual(start(), ['s3 8']);
});

test('each GPU goes to one job, memory is honoured, and others pass those that wait for either', async () => {
  const { start, finish } = await queueOf(['gpus: 1', 'gpus: 1, memory: 10G', 'gpus: 1', 'memory: 10G', '']);
  assert.deepEqual(start(), ['s0 1 3', 's1 1 5', 's4 1']);
  finish('s1');
  assert.deepEqual(start(), ['s2 1 5', 's3 1']);
});

test('parallel stages share the free cores, and one alone gets all', async () => {
  assert.deepEqual((await queueOf(['parallel'])).start(), ['s0 8']);
  assert.deepEqual((await queueOf(['parallel', 'parallel', 'parallel'])).start(), ['s0 2', 's1 3', 's2 3']);
  assert.deepEqual((await queueOf(['parallel', 'parallel'], 1)).start(), ['s0 8']);
});

test('a parallel stage waits a moment for a small job to give its core back', async (t) => {
  const { start } = await queueOf(['', 'parallel']);
  t.mock.timers.enable({ apis: ['Date'] });
  assert.deepEqual(start(), ['s0 1']);
  t.mock.timers.tick(PATIENCE_MS);
  assert.deepEqual(start(), ['s1 7']);
});

test('--jobs limits jobs, and lets more small ones run than there are cores', async () => {
  assert.equal((await queueOf(Array(20).fill(''), 3)).start().length, 3);
  assert.equal((await queueOf(Array(20).fill(''), 12)).start().length, 12);
  assert.equal((await queueOf(Array(20).fill('cpus: 1'), 12)).start().length, 8);
});

test('a core is passed on while a result is stored, but not past a child with a longer path', async () => {
  const rig = new Rig(`stages:
    a: {outputs: {out: o}, run: echo a > o}
    b: {inputs: {x: $a.out}, outputs: {out: o}, run: echo b > o}
    c: {inputs: {x: $b.out}, outputs: {out: o}, run: echo c > o}
    d: {inputs: {x: $c.out}, run: echo d}
    other: {outputs: {out: o}, run: echo other > o}
    last: {inputs: {x: $other.out}, run: echo last}`);
  const events = (await rig.run('--jobs', '1')).stderr.match(/^(start|ran) +\w+/gm) ?? [];
  assert.deepEqual(
    events.slice(0, 5).map((event) => event.replace(/ +/, ' ')),
    ['start a', 'ran a', 'start b', 'start other', 'ran b'],
  );
});

test('the time left follows from the rate since the first report', (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const pace = new Pace();
  pace.note({ done: 50, total: 100 });
  t.mock.timers.tick(20_000);
  pace.note({ done: 60, total: 100, detail: 'loss 3.41' });
  assert.equal(pace.describe(), '60%, loss 3.41, 1m 20s left');
});

test('jobs run side by side and are told what they were given', async () => {
  const rig = new Rig(`
    axes: {n: [1, 2]}
    stages:
      a: {<<: *steered, with: {n: $axes.n}, resources: {gpus: 1, cpus: 2}, outputs: {out: o}, run: '${hold('a')}; echo $GRAFTLINE_CPUS $CUDA_VISIBLE_DEVICES > o'}`);
  assert.match(await rig.refusal(), /"a" asks for 1 GPU, and this machine has 0/);
  rig.write('graftline.site.yaml', 'capacity: {cpus: 4, gpus: [6, 7]}');
  const running = rig.run();
  await rig.reached('a', 2);
  rig.release('a');
  const report = await running;
  assert.deepEqual([report.text('a[n=1]'), report.text('a[n=2]')], ['2 6\n', '2 7\n']);
});

test('the longest path starts first', async () => {
  const rig = new Rig(`
    stages:
      short: {run: echo short}
      head: {run: echo head}
      middle: {inputs: {x: $head.metrics}, run: echo middle}
      tail: {inputs: {x: $middle.metrics}, run: echo tail}`);
  assert.match((await rig.run('--jobs', '1')).stderr, /^start +head[\s\S]*start +middle[\s\S]*start +short/);
});

test('a failure stops the run, unless --keep-going', async () => {
  const rig = new Rig(`
    stages:
      bad: {run: exit 1}
      child: {inputs: {x: $bad.metrics}, run: echo child}
      other: {run: echo other}`);
  assert.deepEqual((await rig.fail('--jobs', '1')).with('blocked'), ['child', 'other']);
  const report = await rig.fail('--jobs', '1', '--keep-going');
  assert.deepEqual([report.ran, report.job('child').reason], [['other'], 'bad failed']);
});
