import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { Json } from '../../../runner/stage.js';
import { corpusScore, type Metric, totalsOf } from '../../../stages/eval/metric.js';
import { approximateRandomization, pairedBootstrap } from '../../../stages/eval/paired-tests.js';
import { pairedTTest } from '../../../stages/eval/t-test.js';
import { assertPinned, file, runStage } from '../harness.js';
import { assertNear } from './near.js';
import { madeUpLines, withErrors } from './noisy-text.js';

const TESTS = ['bootstrap', 'randomization', 't-test'];
const references = madeUpLines(150, 1);
const [good, similar, bad] = [0.2, 0.21, 0.5].map((rate, seed) => withErrors(references, rate, seed));

async function statistics(lines: string[], stage = 'eval/translation', settings = {}, reference = references) {
  return (await runStage(stage, { hypothesis: file(lines), reference: file(reference) }, settings)).outputs.statistics;
}

const significance = (baseline: string, system: string, settings: Record<string, Json> = {}) =>
  runStage('eval/significance', { baseline, system }, settings);

test('eval/significance and eval/compare agree, and are pinned', async () => {
  const [baseline, system] = [await statistics(good), await statistics(similar)];
  const texts = { baseline: file(good), hypothesis: file(similar), reference: file(references) };
  const fromStatistics = await Promise.all(TESTS.map((name) => significance(baseline, system, { test: name })));
  const fromText = await Promise.all(TESTS.map((name) => runStage('eval/compare', texts, { test: name })));
  const made = fromText.map((result) => result.metrics);
  assert.deepEqual(
    fromStatistics.map((result) => result.metrics),
    made,
  );
  assertPinned(fromStatistics[0], 'v1 lines=1 metrics=1 random=1 c8979959c06d', made);
  assertPinned(fromText[0], 'v1 lines=1 metrics=1 random=1 c8979959c06d', made);
});

for (const name of TESTS) {
  test(`${name}: identical systems get p = 1, and a far better one a small p`, async () => {
    for (const [stage, metric] of [
      ['eval/translation', 'bleu'],
      ['eval/pronouns', 'f1'],
    ]) {
      const [better, worse] = [await statistics(good, stage), await statistics(bad, stage)];
      assert.equal((await significance(better, better, { test: name })).metrics[`${metric}_p`], 1);
      const { metrics } = await significance(worse, better, { test: name });
      assert.ok(Number(metrics[`${metric}_p`]) < 0.01 && Number(metrics[`${metric}_difference`]) > 0);
    }
  });
}

test('randomization approaches the exact test over all swaps, ties included, with sparse counts', () => {
  const metric: Metric = { counts: 'ter', width: 2, formula: { name: 'ter', references: 1 }, signature: '' };
  const rows = (edits: number[]) =>
    edits.map((count): Record<number, number> => (count ? { 0: count, 1: 9 } : { 1: 9 }));
  const [baseline, system] = [rows([3, 0, 4, 1, 5, 2, 2, 6]), rows([1, 1, 2, 0, 5, 0, 3, 4])];
  const gap = (swaps: number) => {
    const pick = (own: typeof system, other: typeof system) =>
      own.map((row, at) => ((swaps >> at) & 1 ? other[at] : row));
    const [a, b] = [pick(baseline, system), pick(system, baseline)];
    return Math.abs(corpusScore(metric, totalsOf(metric, a)) - corpusScore(metric, totalsOf(metric, b)));
  };
  const exact = Array.from({ length: 256 }, (_, swaps) => gap(swaps)).filter((one) => one > gap(0) - 1e-9).length / 256;
  assertNear(approximateRandomization({ metric, baseline, system }, { samples: 20_000, seed: 1 }).p, exact, 0.012);
});

test("the bootstrap's interval is about 1.96 standard errors of a mean", () => {
  const metric: Metric = { counts: 'ter', width: 2, formula: { name: 'ter', references: 1 }, signature: '' };
  const system = Array.from({ length: 400 }, (_, row) => [row % 2, 1]);
  const { margin } = pairedBootstrap({ metric, baseline: system, system }, { samples: 4000, seed: 1 });
  assertNear(margin, (1.96 * 50) / Math.sqrt(400), 0.3);
});

test('the t-test equals the closed form for two degrees of freedom', () => {
  const t = 2 * Math.sqrt(3);
  assertNear(pairedTTest([5, 5, 5], [6, 7, 8]), 1 - t / Math.sqrt(2 + t * t));
  assert.throws(() => pairedTTest([1], [2]), RangeError);
});

test('evaluations that cannot be compared are refused with the cause', async () => {
  const base = await statistics(good);
  const refused = (system: string, message: RegExp) =>
    assert.rejects(significance(base, system), { name: 'InputError', message });
  await refused(await statistics(good.slice(1), undefined, {}, references.slice(1)), /150 and 149 sentences/);
  await refused(await statistics(good, undefined, {}, references.with(6, 'other')), /different references.* line 7/);
  await refused(await statistics(good, undefined, { lowercase: true }), /bleu differently: .*case:mixed.*case:lc/);
  await refused(await statistics(good, 'eval/pronouns'), /no metric in common/);
  await refused(file(good), /text:1: this is not the `statistics`/);
  const text = readFileSync(base, 'utf8');
  await refused(file(text.replace('"version":1', '"version":2')), /version 2. Upgrade/);
  await refused(file(text.slice(0, -20)), /text:151: .*damaged/);
});

test('statistics of format 1 stay readable', async () => {
  const metrics = { ter: { counts: 'ter', width: 2, formula: { name: 'ter', references: 1 }, signature: 'nrefs:1|x' } };
  const stored = (edits: number) =>
    file([
      JSON.stringify({ format: 'graftline-statistics', version: 1, metrics }),
      `{"reference":7,"counts":{"ter":[${edits},4]}}`,
      '{"reference":8,"counts":{"ter":[0,6]}}',
    ]);
  const result = (await significance(stored(1), stored(3), { test: 'randomization' })).metrics;
  assert.deepEqual([result.ter_baseline, result.ter, result.ter_p], [10, 30, 1]);
});
