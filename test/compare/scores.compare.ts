import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Json } from '../../runner/stage.js';
import { bleuTokenizers } from '../../stages/eval/bleu-tokenizers.js';
import { sentenceScore } from '../../stages/eval/metric.js';
import { readStatistics } from '../../stages/eval/statistics.js';
import { pairedTTest } from '../../stages/eval/t-test.js';
import { Random } from '../../stages/random.js';
import { assertNear } from '../stages/eval/near.js';
import { madeUpLines, withErrors } from '../stages/eval/noisy-text.js';
import { file, runStage } from '../stages/harness.js';
import { dataLines, python, withRealData } from './peers.js';

type Settings = { metrics: [string] } & Record<string, Json>;

/** Defines `metric(settings)`, which turns our settings into sacreBLEU's scorer. */
const METRIC = `
import logging, sacrebleu
logging.disable()
def metric(settings, sentence=False):
    name, lowercase = settings['metrics'][0], settings.get('lowercase', False)
    if name == 'ter': return sacrebleu.TER()
    if name != 'bleu': return sacrebleu.CHRF(lowercase=lowercase, word_order=name.count('+'))
    return sacrebleu.BLEU(lowercase=lowercase, tokenize=settings.get('tokenizer'), effective_order=sentence,
        smooth_method=settings.get('smooth', 'exp'), smooth_value=settings.get('smooth_value'))`;

const EVERY_METRIC: Settings[] = [
  ...Object.keys(bleuTokenizers).map((tokenizer): Settings => ({ metrics: ['bleu'], tokenizer })),
  ...['floor', 'add-k', 'none'].map((smooth): Settings => ({ metrics: ['bleu'], smooth })),
  { metrics: ['bleu'], lowercase: true, smooth: 'add-k', smooth_value: 0.5 },
  { metrics: ['chrf'] },
  { metrics: ['chrf++'] },
  { metrics: ['chrf++'], lowercase: true },
  { metrics: ['ter'] },
];

const PIECES = [
  ...'aab019 ..,,--\'"()$%/~_\t\xa0\x1c\x85\u2028\u3000\u200b\ufeff’“…€½٣।中。😀𠀀İΣßé\u0301',
  ...['ΟΔΟΣ', 'हिन्दी', '&amp;', '&quot;', '&lt;', '&gt;', '&amp;lt;', '<skipped>', ' ', ' ', ' '],
];

/** Starts with a word, since we drop a BOM at the head of a file and sacreBLEU does not. */
function awkwardLines(count: number, seed: number): string[] {
  const words = madeUpLines(400, seed, PIECES, 4).map((pieces) =>
    pieces
      .split(' ')
      .map((piece) => piece || ' ')
      .join(''),
  );
  return ['first', '', ...madeUpLines(count, seed, words, 8), 'last'];
}

async function assertSameScores(hypotheses: string[], references: string[][], all = EVERY_METRIC) {
  const theirs = await python<[number, string, number[]][]>(
    `${METRIC}
hypotheses, references = data['hypotheses'], data['references']
def scores(settings):
    corpus, single = metric(settings), metric(settings, True)
    return [corpus.corpus_score(hypotheses, references).score, str(corpus.get_signature()),
        [single.sentence_score(line, own).score for line, *own in zip(hypotheses, *references)]]
return [scores(settings) for settings in data['all']]`,
    { hypotheses, references, all },
  );
  const inputs = { hypothesis: file(hypotheses), reference: references.map((lines) => file(lines)) };
  for (const [index, settings] of all.entries()) {
    const [score, signature, sentenceScores] = theirs[index];
    const [name] = settings.metrics;
    const { metrics, outputs } = await runStage('eval/translation', inputs, settings);
    const stored = await readStatistics(outputs.statistics);
    const metric = stored.metrics[name];
    for (const [row, expected] of sentenceScores.entries()) {
      const context = `${signature} ${JSON.stringify([hypotheses[row], references.map((set) => set[row])])}`;
      assertNear(sentenceScore(metric, stored.sentences[row].counts[name]), expected, 1e-9, context);
    }
    assertNear(metrics[name], score, 1e-9, signature);
    assert.equal(metric.signature.replace(/graftline-\d+$/, '2.6.0'), signature);
  }
}

test("tokens equal sacreBLEU's on awkward text, and for every character that zh could split", async () => {
  const characters = Array.from({ length: 0xffff - 0x1f00 }, (_, index) => String.fromCharCode(0x1f00 + index));
  const lines = awkwardLines(4000, 1);
  for (const [name, tokenize] of Object.entries(bleuTokenizers)) {
    const own = name === 'zh' ? [...lines, characters.filter((one) => !/\p{Cs}/u.test(one)).join('x')] : lines;
    const body = `${METRIC}
tokenize = sacrebleu.BLEU(tokenize=data['name']).tokenizer
return [tokenize(line.rstrip()).split() for line in data['lines']]`;
    assert.deepEqual(own.map(tokenize), await python(body, { name, lines: own }), name);
  }
});

for (const referenceCount of [1, 3]) {
  test(`corpus and sentence scores equal sacreBLEU's on awkward text, with ${referenceCount} references`, async () => {
    const lines = awkwardLines(500, referenceCount);
    const version = (seed: number) => ['first', ...withErrors(lines, 0.25, seed).slice(1, -1), 'last'];
    await assertSameScores(
      version(0),
      Array.from({ length: referenceCount }, (_, index) => version(index + 1)),
    );
  });
}

test("TER equals sacreBLEU's where its band, its limits and its ties decide", async () => {
  const repetitive = madeUpLines(120, 1, [...'abcd'], 30);
  const long = madeUpLines(
    12,
    2,
    Array.from({ length: 60 }, (_, index) => `w${index}`),
    160,
  );
  const short = madeUpLines(12, 3, ['w1', 'w2', 'w3'], 3);
  const hypotheses = [...withErrors(repetitive, 0.5, 1, [...'abcd']), ...withErrors(long, 0.4, 2), ...short, ...long];
  const rotated = long
    .map((line) => line.split(' '))
    .map((words) => [...words.slice(30), ...words.slice(0, 8)].join(' '));
  const references = [...repetitive, ...long, ...long, ...short];
  await assertSameScores([...hypotheses, ...rotated], [[...references, ...long]], [{ metrics: ['ter'] }]);
});

test("corpus and sentence scores equal sacreBLEU's on a WMT22 system", withRealData, async () => {
  const lines = (name: string) => dataLines(`wmt22-systems-de-en/test.${name}`);
  await assertSameScores(lines('sys.PROMT'), [lines('en'), lines('refB.en')]);
});

for (const [name, short] of [
  ['bootstrap', 'bs'],
  ['randomization', 'ar'],
]) {
  test(`${name} agrees with sacreBLEU within sampling error`, async () => {
    const samples = 5000;
    const reference = madeUpLines(300, 1);
    const [baseline, hypothesis] = [withErrors(reference, 0.2, 1), withErrors(reference, 0.22, 2)];
    for (const metric of ['bleu', 'chrf', 'ter']) {
      const settings = { metrics: [metric], test: name, samples };
      const [p, margin] = await python<[number, number]>(
        `${METRIC}
from sacrebleu.significance import PairedTest
systems = [(name, data[name]) for name in ['baseline', 'hypothesis']]
_, table = PairedTest(systems, {'only': metric(data['settings'])}, [data['reference']], '${short}', ${samples})()
result = list(table.values())[1][1]
return [float(result.p_value), float(result.ci or 0)]`,
        { baseline, hypothesis, reference, settings },
      );
      const inputs = { baseline: file(baseline), hypothesis: file(hypothesis), reference: file(reference) };
      const { metrics } = await runStage('eval/compare', inputs, settings);
      // Four standard errors of the difference between two estimates.
      assertNear(metrics[`${metric}_p`], p, 4 * Math.sqrt((2 * p * (1 - p)) / samples), metric);
      if (margin) assertNear(metrics[`${metric}_margin`], margin, 0.08 * margin, metric);
    }
  });
}

test("the t-test equals SciPy's", async () => {
  const random = new Random(1);
  const cases = [2, 3, 10, 2000, 50_000].flatMap((length) =>
    [0, 0.01, 0.3].map((gain) => [0, gain].map((shift) => Array.from({ length }, () => random.float() + shift))),
  );
  const body = 'from scipy.stats import ttest_rel\nreturn [ttest_rel(*pair).pvalue for pair in data]';
  const theirs = await python<number[]>(body, cases, ['scipy']);
  for (const [index, [baseline, system]] of cases.entries()) {
    assertNear(pairedTTest(baseline, system), theirs[index], 1e-7 * theirs[index]);
  }
});
