import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { pairedTTest } from '../../../stages/eval/t-test.js';
import { readLines } from '../../../stages/io/lines.js';
import { labelledCorpus } from '../classifier/small.js';
import { assertPinned, file, runStage } from '../harness.js';
import { assertNear } from './near.js';

const score = (predicted, gold, settings = {}) =>
  runStage('eval/labels', { hypothesis: file([...predicted]), reference: file([...gold]) }, settings);

/** Straight from the definitions, over the gold labels. */
function plainScores(predicted, gold) {
  const classes = [...new Set(gold)].map((label) => {
    const right = gold.filter((own, row) => own === label && predicted[row] === label).length;
    const [said, size] = [predicted, gold].map((labels) => labels.filter((own) => own === label).length);
    return { right, size, f1: right && 200 / (said / right + size / right) };
  });
  const sum = (term) => classes.reduce((total, own) => total + term(own), 0);
  return {
    f1_macro: sum(({ f1 }) => f1) / classes.length,
    f1_weighted: sum(({ f1, size }) => f1 * size) / gold.length,
    f1_micro: (100 * sum(({ right }) => right)) / gold.length,
  };
}

test('a case worked by hand', async () => {
  const result = await score('aaabbca', 'aaaabbc', { average: 'weighted' });
  const { metrics } = result;
  assertNear(metrics.f1_macro, (75 + 50 + 0) / 3);
  assertNear(metrics.f1, (4 * 75 + 2 * 50) / 7);
  assertNear(metrics.f1_micro, 400 / 7);
  assert.deepEqual(metrics.by_label.b, { precision: 50, recall: 50, f1: 50 });
  assert.deepEqual(metrics.confusion.counts, [
    [3, 1, 0],
    [0, 1, 1],
    [1, 0, 0],
  ]);
  assert.equal((await readLines(result.outputs.by_label))[1], '"a",4,4,3,75,75,75');
  assertPinned(result, 'v1 corpus=1 lines=1 metrics=1 df2512ce0f31');
});

test('the three averages follow their definitions, with empty and unknown predictions too', async () => {
  const rows = fc.array(fc.tuple(fc.constantFrom(...'abcx', ''), fc.constantFrom(...'abc')), { minLength: 1 });
  const agrees = fc.asyncProperty(rows, async (pairs) => {
    const [predicted, gold] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    const { metrics } = await score(predicted, gold);
    for (const [name, value] of Object.entries(plainScores(predicted, gold))) assertNear(metrics[name], value);
    assert.equal(
      metrics.confusion.counts.flat().reduce((a, b) => a + b),
      gold.length,
    );
  });
  await fc.assert(agrees, { seed: 1, numRuns: 40 });
});

test('labels are read in any case and spacing, and faults are named', async () => {
  const saved = { hypothesis: file('\ufeffPositive \r\n1.0\r\n\r\n'), reference: file('positive\n1') };
  assert.equal((await runStage('eval/labels', saved)).metrics.f1, 100);
  assert.match((await score('ax', 'ab')).warnings[0], /text:2: "x" is none of the gold labels/);
  await assert.rejects(score('abc', 'ab'), /has 3 lines but .* has 2 lines/);
  await assert.rejects(score('abc', ['a', '', 'c']), /text:2: this sentence has no label/);
  await assert.rejects(score('', ''), /has no labels to score against/);
});

const gold = [...'aaaaaaaaaaaabbbbbbcccc'];
const [worse, better] = [[...'aaaaaaaaaaaabaaabaaaaa'], [...'aaaaaaaaaabxbbbbbacccb']];

test('the t-test is on the F1 that was asked for, and for accuracy is that on right and wrong', async () => {
  const [baseline, system] = [await score(worse, gold), await score(better, gold)].map(
    ({ outputs }) => outputs.statistics,
  );
  const { metrics } = await runStage('eval/significance', { baseline, system }, { test: 't-test' });
  const rights = (labels) => labels.map((label, row) => Number(label === gold[row]));
  assertNear(metrics.f1_micro_p, pairedTTest(rights(worse), rights(better)));
  const without = (labels, row) => plainScores(labels.toSpliced(row, 1), gold.toSpliced(row, 1)).f1_macro;
  const pseudo = (labels) =>
    labels.map((_, row) => 22 * plainScores(labels, gold).f1_macro - 21 * without(labels, row));
  assertNear(metrics.f1_p, pairedTTest(pseudo(worse), pseudo(better)));
  assert.match(metrics.signatures.f1, /t:jackknife/);
  assert.equal((await runStage('eval/significance', { baseline, system: baseline })).metrics.f1_p, 1);
});

test('eval/label-changes lists what was recovered, lost and missed, as text', async () => {
  const inputs = {
    corpus: labelledCorpus([
      ['Fine.', 'Good'],
      ['Awful.', 'bad'],
      ['Lovely.', 'good'],
      ['Dull.', 'bad'],
    ]),
    baseline: file(['Fine.', 'Awful.', 'Round.', 'Grey.']),
    baseline_labels: file(['good', 'bad', 'bad', 'good']),
    hypothesis: file(['Fine.', '=1+1', 'Lovely, "yes".', '']),
    hypothesis_labels: file(['good', 'good', 'good', '']),
  };
  const result = await runStage('eval/label-changes', inputs);
  assert.deepEqual(result.metrics, { recovered: 1, lost: 1, missed: 1, kept: 1 });
  assert.deepEqual((await readLines(result.outputs.changes)).slice(1), [
    '"recovered",3,"good","bad","good","Satz 3","Lovely.","Round.","Lovely, ""yes""."',
    `"lost",2,"bad","bad","good","Satz 2","Awful.","Awful.","'=1+1"`,
    '"missed",4,"bad","good","","Satz 4","Dull.","Grey.",""',
  ]);
  assertPinned(result, 'v1 corpus=1 lines=1 a99db747e2b8');
  await assert.rejects(runStage('eval/label-changes', { ...inputs, baseline: file(['Fine.']) }), /must match line/);
});
