import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { readCorpus, writeCorpus } from '../../../stages/corpus/folder.js';
import { pace } from '../../../stages/data/order.js';
import { assertPinned, runStage, scratch } from '../harness.js';

async function scored(scores) {
  const folder = scratch();
  const column = (letter) => scores.map((_, row) => `${letter}${row}`);
  await writeCorpus(folder, {
    source: column('s'),
    target: column('t'),
    labels: column('l'),
    scores: scores.map(String),
  });
  return folder;
}

const ordered = async (corpus, settings) =>
  readCorpus((await runStage('data/order', { corpus }, settings)).outputs.corpus);
const thousand = await scored(Array.from({ length: 1000 }, (_, row) => (row * 7) % 1000));

test('every order has each pair once, with all its columns, in phases of the given size', async () => {
  const scores = fc.array(fc.integer({ min: -12, max: 12 }), { minLength: 1, maxLength: 30 });
  const property = fc.asyncProperty(scores, fc.integer({ min: 1, max: 9 }), async (given, phase_size) => {
    const corpus = await scored(given);
    const rising = given.toSorted((a, b) => a - b);
    const expected = { 'easy-to-hard': rising, 'hard-to-easy': rising.toReversed(), shuffled: undefined };
    for (const [order, sorted] of Object.entries(expected)) {
      const result = await ordered(corpus, { order, phase_size });
      const rows = result.source.map((line) => Number(line.slice(1)));
      assert.deepEqual(
        rows.toSorted((a, b) => a - b),
        [...given.keys()],
      );
      assert.deepEqual(result, {
        source: rows.map((row) => `s${row}`),
        target: rows.map((row) => `t${row}`),
        labels: rows.map((row) => `l${row}`),
        scores: (sorted ?? rows.map((row) => given[row])).map(String),
        phases: rows.map((_, at) => String(1 + Math.floor(at / phase_size))),
      });
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('the seed decides ties', async () => {
  const corpus = await scored(Array(20).fill(1));
  const [one, again, two] = await Promise.all([1, 1, 2].map((seed) => ordered(corpus, { seed })));
  assert.deepEqual(one, again);
  assert.notDeepEqual(one.source, two.source);
});

test('each pacing function rises from its start to the whole corpus', () => {
  const halfway = { linear: 0.625, root: Math.sqrt(0.53125), exponential: 0.5 };
  for (const [pacing, share] of Object.entries(halfway)) {
    const shares = [0, 0.25, 0.5, 1].map((time) => pace({ pacing, start: 0.25, open_at: 0.5 }, time));
    assert.deepEqual(shares, [0.25, share, 1, 1]);
  }
});

test('with pacing, each phase draws from all that is open and from nothing else', async () => {
  const { scores } = await ordered(thousand, {
    pacing: 'linear',
    start: 0.2,
    open_at: 1,
    passes: 2.5,
    phase_size: 500,
  });
  assert.equal(scores.length, 2500);
  for (const [phase, open] of [200, 400, 600, 800, 1000].entries()) {
    const own = scores.slice(500 * phase, 500 * (phase + 1)).map(Number);
    assert.ok(Math.min(...own) < 0.05 * open && Math.max(...own) > 0.95 * open && Math.max(...own) < open);
  }
});

test('a corpus with no scores, or a score that is no number, is refused', async () => {
  const bare = scratch({ source: 'a\n', target: 'b\n' });
  await assert.rejects(ordered(bare, {}), /has no scores to order by\. data\/difficulty/);
  assert.deepEqual((await ordered(bare, { order: 'shuffled' })).phases, ['1']);
  await assert.rejects(ordered(await scored([1, 'hard']), {}), /scores:2: "hard" is not a number/);
  await assert.rejects(ordered(await scored([1, 2, '']), {}), /scores:3: "" is not a number/);
  await assert.rejects(ordered(await scored([]), {}), /has no pair to order/);
});

test('data/order is pinned', async () => {
  assertPinned(
    await runStage('data/order', { corpus: thousand }, { pacing: 'root', phase_size: 50 }),
    'v1 corpus=1 lines=1 random=1 340783b0f7a6',
  );
});
