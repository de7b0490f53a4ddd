import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { corpusBleu } from '../../../stages/eval/bleu.js';
import { translationStage } from '../../../stages/eval/definitions.js';
import { corpusScore, totalsOf } from '../../../stages/eval/metric.js';
import { readStatistics } from '../../../stages/eval/statistics.js';
import { assertPinned, file, runStage } from '../harness.js';
import { madeUpLines, withErrors } from './noisy-text.js';

const ALL = { metrics: ['bleu', 'chrf', 'chrf++', 'ter'] };
const references = madeUpLines(40, 1);
const hypotheses = withErrors(references, 0.3, 1);
const inputs = { hypothesis: file(hypotheses), reference: file(references) };

test('eval/translation is pinned', async () => {
  const reference = [inputs.reference, file(withErrors(references, 0.2, 2))];
  assertPinned(await runStage('eval/translation', { ...inputs, reference }, ALL), 'v1 lines=1 metrics=1 7a625ea5f7cc');
});

test('the stage gives the BLEU that training chooses by', async () => {
  const { metrics } = await runStage('eval/translation', inputs, { lowercase: true });
  assert.equal(metrics.bleu, corpusBleu(hypotheses, [references], { lowercase: true }));
});

test('signatures record each choice, and name Graftline', async () => {
  const settings = { ...ALL, lowercase: true, tokenizer: 'intl', smooth: 'floor' };
  assert.deepEqual((await runStage('eval/translation', inputs, settings)).metrics.signatures, {
    bleu: 'nrefs:1|case:lc|eff:no|tok:intl|smooth:floor[0.10]|version:graftline-1',
    chrf: 'nrefs:1|case:lc|eff:yes|nc:6|nw:0|space:no|version:graftline-1',
    'chrf++': 'nrefs:1|case:lc|eff:yes|nc:6|nw:2|space:no|version:graftline-1',
    ter: 'nrefs:1|case:lc|tok:tercom|norm:no|punct:yes|asian:no|version:graftline-1',
  });
});

test('the stored statistics alone give every score again', async () => {
  const { metrics, outputs } = await runStage('eval/translation', inputs, { ...ALL, smooth: 'add-k' });
  const stored = await readStatistics(outputs.statistics);
  for (const name of ALL.metrics) {
    const metric = stored.metrics[name];
    const counts = stored.sentences.map((sentence) => sentence.counts[metric.counts]);
    assert.equal(corpusScore(metric, totalsOf(metric, counts)), metrics[name]);
  }
});

test('each line gets its own scores, an empty translation too', async () => {
  const { outputs } = await runStage('eval/translation', {
    hypothesis: file(['a b', '']),
    reference: file(['a b', 'c']),
  });
  const expected = 'line,bleu,chrf,ter\n1,100.0000,100.0000,0.0000\n2,0.0000,0.0000,100.0000\n';
  assert.equal(readFileSync(outputs.sentences, 'utf8'), expected);
});

test('a BOM, CRLF, gzip, a missing last newline and a blank last line change nothing', async () => {
  const expected = (await runStage('eval/translation', inputs)).metrics;
  const hypothesis = file(`\ufeff${hypotheses.join('\r\n')}\r\n\r\n`);
  const reference = file(gzipSync(references.join('\n')));
  assert.deepEqual((await runStage('eval/translation', { hypothesis, reference })).metrics, expected);
});

test('the outputs do not depend on the number of cores', async () => {
  const lines = madeUpLines(32_000, 3);
  const large = { hypothesis: file(withErrors(lines, 0.2, 3)), reference: file(lines) };
  const made = async (cpus: number) => {
    const { metrics, outputs } = await runStage('eval/translation', large, { metrics: ['bleu'] }, { cpus });
    return [metrics, readFileSync(outputs.statistics, 'utf8'), readFileSync(outputs.sentences, 'utf8')];
  };
  assert.deepEqual(await made(3), await made(1));
});

test('unequal, empty or endless files are refused, and tokenized or decomposed text gets a warning', async () => {
  const score = (hypothesis: string[], reference: string[]) =>
    runStage('eval/translation', { hypothesis: file(hypothesis), reference: file(reference) });
  await assert.rejects(score(['a', 'b'], ['a', '', 'b']), { name: 'InputError', message: /3 lines but .* 2 lines/ });
  await assert.rejects(score([], []), { name: 'InputError', message: /no text to score/ });
  await assert.rejects(score(['a', 'b '.repeat(100_001)], ['a', 'b']), { message: /text:2: .* 200,000 characters/ });
  const { warnings } = await score(Array(100).fill('Yes .'), Array(100).fill('Yes.'));
  assert.match(warnings[0], /100 lines end in " \."/);
  assert.match((await score(['cafe\u0301'], ['café'])).warnings[0], /composed form \(NFC\) on 1 of its lines/);
  assert.deepEqual((await score(['cafe\u0301'], ['cafe\u0301'])).warnings, []);
});

test('a smoothing value that would be ignored is a mistake', () => {
  const settings = { metrics: [], lowercase: false, tokenizer: '13a', encoding: 'utf-8', smooth_value: 2 } as const;
  assert.equal(translationStage.check?.({ ...settings, smooth: 'exp' }, []).length, 1);
  assert.deepEqual(translationStage.check?.({ ...settings, smooth: 'add-k' }, []), []);
});
