import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { latexText } from '../../runner/table/formats/latex-text.js';
import { compareSamples, type Sample } from '../../runner/table/significance.js';
import { corpusScore, type Metric, pseudoValues, totalsOf } from '../../stages/eval/metric.js';
import { approximateRandomization } from '../../stages/eval/paired-tests.js';
import { pairedTTest } from '../../stages/eval/t-test.js';
import { TranslationMetrics } from '../../stages/eval/translation-metrics.js';
import { Random } from '../../stages/random.js';

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value) / values.length;
const bySeed = (values: readonly number[]): Sample[] => values.map((value, seed) => ({ replicate: `${seed}`, value }));

function sampleOf(values: number[], replicate = '', testSet = 'test'): Sample {
  return { replicate, value: mean(values), sentences: { testSet, values } };
}

function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random.float())) * Math.cos(2 * Math.PI * random.float());
}

test('with no statistics by sentence, it is the paired t-test over replicates', () => {
  const pairs = fc.array(fc.tuple(fc.integer({ min: 0, max: 999 }), fc.integer({ min: 0, max: 999 })), {
    minLength: 2,
  });
  fc.assert(
    fc.property(pairs, (scores) => {
      const [baseline, system] = [0, 1].map((side) => scores.map((pair) => pair[side] / 10));
      const forth = compareSamples(bySeed(baseline), bySeed(system));
      fc.pre(forth.test !== undefined);
      const { p, interval } = forth.test;
      assert.ok(Math.abs(p - pairedTTest(baseline, system)) < 1e-9);
      assert.equal(interval[0] > 0 || interval[1] < 0, p < 0.05);
      assert.ok(Math.abs(p - compareSamples(bySeed(system), bySeed(baseline)).test.p) < 1e-12);
    }),
    { seed: 1 },
  );
});

test('with one run each, it agrees with approximate randomization on BLEU, chrF and TER', () => {
  const random = new Random(1);
  const word = (): string => `w${random.below(1 + random.below(200))}`;
  const references = Array.from({ length: 400 }, () => Array.from({ length: 4 + random.below(20) }, word));
  const settings = { metrics: ['bleu', 'chrf', 'ter'], lowercase: false, tokenizer: '13a', smooth: 'exp' };
  const scorer = new TranslationMetrics({ settings, referenceCount: 1 });
  const translate = (errors: number) =>
    scorer.measure(
      references.map((words) => words.map((own) => (random.float() < errors ? word() : own)).join(' ')),
      [references.map((words) => words.join(' '))],
    );
  const baseline = translate(0.3);
  for (const system of [0.3, 0.29, 0.28, 0.26].map(translate)) {
    for (const [name, metric] of Object.entries<Metric>(scorer.metrics)) {
      const counts = [baseline, system].map((side) => side.map((sentence) => sentence.counts[name]));
      const [before, after] = counts.map((own): Sample[] => [
        {
          replicate: '',
          value: corpusScore(metric, totalsOf(metric, own)),
          sentences: { testSet: 'test', values: pseudoValues(metric, own) },
        },
      ]);
      const { p } = approximateRandomization(
        { metric, baseline: counts[0], system: counts[1] },
        { samples: 10_000, seed: 1 },
      );
      const ours = compareSamples(before, after).test.p;
      assert.ok(Math.abs(ours - p) < 0.02, `${name}: ${ours} against ${p}`);
    }
  }
});

test('with three seeds and no true difference, false alarms stay near 5% wherever the noise comes from', (t) => {
  const trials = 2000;
  // The spread that a system has by sentence, that a seed has as a whole, and that a seed has by sentence.
  for (const noise of [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [1, 0.2, 1],
    [0, 0.2, 1],
    [0, 1, 1],
  ]) {
    const random = new Random(...noise);
    const side = (): Sample[] => {
      const own = Array.from({ length: 50 }, () => noise[0] * normal(random));
      return ['1', '2', '3'].map((seed) => {
        const luck = noise[1] * normal(random);
        return sampleOf(
          own.map((value) => 30 + value + luck + noise[2] * normal(random)),
          seed,
        );
      });
    };
    const rate = mean(Array.from({ length: trials }, () => Number(compareSamples(side(), side()).test.p < 0.05)));
    t.diagnostic(`${noise}: ${rate}`);
    // Three standard errors of the simulation above 5%.
    assert.ok(rate < 0.05 + 3 * Math.sqrt((0.05 * 0.95) / trials), `${noise}: ${rate}`);
  }
});

test('a gain on four sentences alone is not significant, as the sign test agrees', () => {
  const gains = (count: number) => Array.from({ length: 400 }, (_, row) => Number(row < count));
  const pOf = (count: number) => compareSamples([sampleOf(gains(0))], [sampleOf(gains(count))]).test.p;
  assert.ok(pOf(4) > 0.05 && pOf(6) < 0.05);
  assert.equal(pOf(0), 1);
  assert.ok(pOf(399) < 1e-3);
});

test('folds are paired set by set, and one fixed baseline serves all seeds', () => {
  const folds = (gain: number) => [sampleOf([1, 2 + gain, 3], '1', 'a'), sampleOf([5 + gain, 6 + gain], '2', 'b')];
  assert.equal(compareSamples(folds(0), folds(1)).test.over, 'sentences and replicates');
  assert.match(compareSamples(folds(0).slice(1), folds(1)).untested, /different sentences/);
  const { difference, test } = compareSamples([{ replicate: '', value: 10 }], bySeed([11, 12, 13]));
  assert.ok(difference === 2 && Math.abs(test.p - pairedTTest([10, 10, 10], [11, 12, 13])) < 1e-9);
  assert.match(compareSamples(bySeed([0.1, 0.2]), bySeed([0.2, 0.3])).untested, /never varies/);
});

test('any text becomes LaTeX with balanced braces and no bare special character', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.string({ unit: 'binary' })), (text) => {
      const bare = latexText(text).replace(/\$\^?\\[a-zA-Z]+\$|\\[#$%&_{}]|\\[a-z]+/g, '');
      assert.doesNotMatch(bare.replace(/\{[^{}]*\}/g, ''), /[{}#$%&_^~\\\n]/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
