import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { load, run, status, table, UsageError } from '../../runner/index.js';
import { hold, isAlive, Rig } from './rig.js';

const GRID = `
  params: {base: 10, unit: cm}
  axes: {size: [1, 2], seed: [1, 2]}
  replicates: [seed]
  stages:
    draw:
      with: {size: $axes.size, seed: $axes.seed, base: $params.base, unit: $params.unit}
      outputs: {out: o}
      run: echo $((base * size + seed * size)) > "$out"
    score:
      inputs: {drawn: $draw.out}
      run: echo "{\\"length\\":$(cat "$drawn")}" > "$GRAFTLINE_METRICS"`;

const within = (rig: Rig, options = {}) => [rig.path('p.yaml'), { artifacts: rig.path('artifacts'), ...options }];
const asJson = (value) => JSON.parse(JSON.stringify(value));

test('load lists the jobs that are asked for, makes no store, and rejects with every mistake', async () => {
  const rig = new Rig(GRID);
  const found = await load(...within(rig, { only: { size: 2, seed: [1] }, set: { base: 5, unit: 'a=b, c' } }));
  const variant = { size: '2', seed: '1' };
  assert.deepEqual(asJson(found), {
    axes: { size: ['1', '2'], seed: ['1', '2'] },
    replicates: ['seed'],
    plans: [],
    jobs: [
      { stage: 'draw', variant, settings: { size: '2', seed: '1', base: '5', unit: 'a=b, c' }, parents: [] },
      { stage: 'score', variant, settings: {}, parents: [{ stage: 'draw', variant }] },
    ],
  });
  assert.ok(!existsSync(rig.path('artifacts')));
  await assert.rejects(
    load(...within(rig, { set: { bsae: 1 }, only: { size: [] } })),
    (error) => error instanceof UsageError && /--only size/.test(error.message) && /"bsae".*base/.test(error.message),
  );
  await assert.rejects(run(...within(rig, { jobs: 0 })), /jobs must be a whole number from 1/);
});

test('status, run and table give what the commands print, share their cache, and see an edit', async () => {
  const rig = new Rig(GRID);
  const printed = async (...args) => JSON.parse((await rig.expect(0, ...args, 'p.yaml', '--json')).stdout);
  const events = [];
  const first = await run(...within(rig, { onEvent: (event) => events.push(`${event.type} ${event.stage}`) }));
  assert.equal(first.end, 'succeeded');
  assert.deepEqual([events.length, events[0], events.at(-1)], [16, 'started draw', 'finished score']);
  assert.deepEqual(asJson(await run(...within(rig))), await printed('run'));
  assert.deepEqual(asJson(await status(...within(rig))), await printed('status'));
  assert.deepEqual(asJson(await table(...within(rig))), (await printed('table')).results);
  const scores = await table(...within(rig, { metrics: ['length'], against: { size: 2 } }));
  assert.deepEqual(
    scores.map(({ mean, difference }) => [mean, difference]),
    [
      [11.5, -11.5],
      [23, null],
    ],
  );
  rig.edit('base: 10', 'base: 20');
  assert.equal((await status(...within(rig))).jobs[0].reason, 'base 10 -> 20');
});

test('two runs in one process build each job once', async () => {
  const rig = new Rig(GRID);
  const runs = await Promise.all([run(...within(rig)), run(...within(rig))]);
  assert.deepEqual(
    runs.map(({ end }) => end),
    ['succeeded', 'succeeded'],
  );
  assert.equal(runs.flatMap(({ jobs }) => jobs).filter((job) => job.status === 'ran').length, 8);
});

test('a failed job is an outcome, with the end of its log; warnings go to their listener', async () => {
  const rig = new Rig('{axes: {idle: [a, b]}, stages: {bad: {run: "echo no luck; exit 3"}}}');
  const [events, warnings] = [[], []];
  const listeners = { onEvent: (event) => events.push(event), onWarning: (message) => warnings.push(message) };
  const { end, jobs } = await run(...within(rig, listeners));
  assert.deepEqual([end, jobs[0].status], ['failed', 'failed']);
  assert.ok(events.at(-1).lastLines.includes('no luck'));
  assert.match(warnings.join(), /idle/);
});

test('a signal, or a listener that throws, stops the run and leaves no job behind', async () => {
  const rig = new Rig(`
    stages:
      slow: {<<: *steered, run: '${hold('slow')}'}
      other: {<<: *steered, run: '${hold('other')}'}`);
  const controller = new AbortController();
  const handlers = process.listenerCount('SIGINT');
  const running = run(...within(rig, { stages: ['slow'], signal: controller.signal }));
  const shell = await rig.reached('slow');
  controller.abort();
  assert.equal((await running).end, 'interrupted');
  assert.ok(!isAlive(shell));
  assert.equal(process.listenerCount('SIGINT'), handlers);

  const onEvent = ({ type }) => assert.notEqual(type, 'finished', 'the listener fails');
  const rejected = assert.rejects(run(...within(rig, { jobs: 2, onEvent })), /the listener fails/);
  const again = await rig.reached('slow', 2);
  rig.release('other');
  await rejected;
  assert.ok(!isAlive(again));
});

test("pipelines that load their modules at once leave the program's standard output as it was", async () => {
  const slow = (ms: number) => `await new Promise((end) => setTimeout(end, ${ms})); export default { async run() {} };`;
  const rigs = [300, 500].map((ms) => new Rig('stages: {a: {uses: ./a.ts}}', { 'a.ts': slow(ms) }));
  const { write } = process.stdout;
  await Promise.all(rigs.map((rig) => load(...within(rig))));
  assert.equal(process.stdout.write, write);
});
