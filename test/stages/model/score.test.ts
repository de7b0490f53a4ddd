import assert from 'node:assert/strict';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { readLines } from '../../../stages/io/lines.js';
import { assertPinned, file, runStage, scratch } from '../harness.js';
import { syntheticCorpora } from './tiny.js';

// Unlike the native engine's, WebAssembly's arithmetic is the same on every processor.
process.env.GRAFTLINE_ENGINE = 'wasm';
mock.method(console, 'log', () => {});

const model = join(import.meta.dirname, '../../../../test/fixtures/model-format-1');
const corpusOf = (source, target) => scratch({ source: `${source.join('\n')}\n`, target: `${target.join('\n')}\n` });
const scoresOf = async (corpus) =>
  (await readLines((await runStage('model/score', { model, corpus })).outputs.scores)).map(Number);

const SOURCE = 'Die Lampe ist sehr alt.';
const [RIGHT, WRONG, WORSE] = ['The lamp is very old.', 'The lamp was very old.', 'Old very is the lamp was.'];

test('the perplexity of model/score is the one that training measures', async () => {
  const { dev } = await syntheticCorpora(1);
  const scored = await runStage('model/score', { model, corpus: dev });
  const still = await runStage('model/fine-tune', { model, corpus: dev, dev }, { max_steps: 1, learning_rate: 1e-12 });
  assert.ok(Math.abs(Number(scored.metrics.perplexity) / Number(still.metrics.dev_perplexity) - 1) < 1e-4);
  assertPinned(
    scored,
    'v1 bpe=1 corpus=1 lines=1 networks=1 tokenizer=1 1441f78f7823',
    Number(scored.metrics.perplexity).toPrecision(5),
  );
});

test("a pair's score does not depend on its neighbours, and an empty side has one too", async () => {
  const [alone] = await scoresOf(corpusOf([SOURCE], [RIGHT]));
  const scores = await scoresOf(corpusOf([`${SOURCE} ${SOURCE}`, SOURCE, '', SOURCE], [WORSE, RIGHT, RIGHT, '']));
  assert.ok(Math.abs(scores[1] - alone) < 1e-3);
  assert.ok([0, 2, 3].every((row) => Number.isFinite(scores[row]) && scores[row] < alone));
});

test('a line past the limit is refused with its place', async () => {
  await assert.rejects(scoresOf(corpusOf([SOURCE, SOURCE], [RIGHT, 'old '.repeat(5000)])), /target:2 has \d+ pieces/);
});

test('an example is right only if its reference beats every variant, and a tie is wrong', async () => {
  const corpus = corpusOf(Array(4).fill(SOURCE), [RIGHT, WRONG, RIGHT, WRONG]);
  const contrastive = [file([WRONG, WORSE, RIGHT, WORSE]), file(`\uFEFF${WORSE}\r\n${RIGHT}\r\n\r\n\r\n`)];
  const result = await runStage('eval/contrastive', { model, corpus, contrastive });
  assert.deepEqual([result.metrics.accuracy, result.metrics.examples, result.metrics.ties], [50, 4, 1]);
  const [right, wrong] = await scoresOf(corpusOf([SOURCE, SOURCE], [RIGHT, WRONG]));
  const margins = (await readLines(result.outputs.margins)).slice(1).map((row) => Number(row.split(',')[1]));
  assert.deepEqual(margins.map(Math.sign), [1, -1, 0, 1]);
  assert.ok(Math.abs(margins[0] - (right - wrong)) < 1e-3);
  assertPinned(result, 'v1 bpe=1 corpus=1 lines=1 metrics=1 networks=1 tokenizer=1 c39cc3c81a09', [
    result.metrics,
    await readLines(result.outputs.statistics),
  ]);

  const { statistics } = result.outputs;
  const { metrics } = await runStage('eval/significance', { baseline: statistics, system: statistics });
  assert.deepEqual([metrics.accuracy, metrics.accuracy_p], [50, 1]);
});

test('an example with no variant, or a file of another length, is refused', async () => {
  const corpus = corpusOf([SOURCE, SOURCE], [RIGHT, RIGHT]);
  const run = (lines) => runStage('eval/contrastive', { model, corpus, contrastive: file(lines) });
  await assert.rejects(run(['', WRONG]), /text:1 is empty/);
  await assert.rejects(run([WRONG]), /has 2 lines but .* has 1 line/);
});

test('text whose accents stand apart from their letters is reported, as the model cannot read it', async () => {
  const contrastive = file(['The lamp is naïve.'.normalize('NFD')]);
  const scored = await runStage('eval/contrastive', { model, corpus: corpusOf([SOURCE], [RIGHT]), contrastive });
  assert.match(scored.warnings.join(), /text is not in Unicode's composed form \(NFC\) on 1 of its lines/);
  const text = file(['NFC', 'NFD'].map((form) => 'Die Lampe ist so schön.'.normalize(form)));
  const translated = await runStage('model/translate', { model, text }, { beam: 1 });
  assert.match(translated.warnings.join(), /accents apart from their letters on 1 of its lines/);
});
