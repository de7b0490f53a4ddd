import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { readClassifier } from '../../../stages/classifier/folder.js';
import { Predictor } from '../../../stages/classifier/predictor.js';
import { readCorpus, writeCorpus } from '../../../stages/corpus/folder.js';
import { readLines } from '../../../stages/io/lines.js';
import { greatestGap, native, wasm } from '../engine/engines.js';
import { file, runStage, scratch } from '../harness.js';
import { labelledCorpus, SMALL } from './small.js';

mock.method(console, 'log', () => {});

const data = (await runStage('corpus/generate', {}, { pairs: 1500, test_pairs: 150 })).outputs;
const [text, devText, testText] = [data.train, data.dev, data.test].map((corpus) => join(corpus, 'target'));
const { classifier } = (await runStage('classifier/create', { text }, SMALL)).outputs;
const inputs = { classifier, corpus: data.train, dev: data.dev };
const tuned = await runStage('classifier/fine-tune', inputs, { learning_rate: 0.005, epochs: 8 });
const weightsOf = ({ outputs }) => readFileSync(join(outputs.classifier, 'model.safetensors'));

test('fine-tuning learns the labels of unseen sentences, and keeps the weights that are best on dev', async () => {
  const scoreOn = async (corpus) => {
    const { outputs } = await runStage('classifier/predict', { ...tuned.outputs, text: join(corpus, 'target') });
    return (await runStage('eval/labels', { hypothesis: outputs.labels, reference: join(corpus, 'labels') })).metrics
      .f1;
  };
  assert.deepEqual(tuned.metrics.labels, ['negative', 'neutral', 'positive']);
  assert.ok((await scoreOn(data.test)) > 90);
  assert.equal(tuned.metrics.dev_f1, Math.max(...tuned.metrics.curve.map(({ dev_f1 }) => dev_f1)));
  assert.equal(await scoreOn(data.dev), tuned.metrics.dev_f1);
});

test('masked-language-model training learns to fill gaps, and fine-tuning can follow it', async () => {
  const settings = { learning_rate: 0.005, epochs: 8 };
  const { metrics, outputs } = await runStage('classifier/pretrain', { classifier, text, dev: devText }, settings);
  assert.ok(metrics.dev_perplexity < metrics.curve[0].dev_perplexity / 2, JSON.stringify(metrics.curve));
  assert.ok(metrics.dev_accuracy > 25);
  const next = await runStage('classifier/fine-tune', { ...inputs, ...outputs }, settings);
  assert.ok(next.metrics.dev_f1 > 90);
});

test('only the embeddings of the pieces in the text move, unless all pieces may fill a gap', async () => {
  const before = await readClassifier(classifier);
  const line = 'The lamp is very old.';
  const absent = before.text.pieces.filter((_, id) => !before.text.encode(line, 40).ids.includes(id));
  const moved = async (pieces) => {
    const { outputs } = await runStage('classifier/pretrain', { classifier, text: file([line]) }, { pieces });
    const { data: after } = (await readClassifier(outputs.classifier)).weights.embedding;
    const rowOf = (table, piece) => table.subarray(before.text.idOf(piece) * SMALL.width).subarray(0, SMALL.width);
    return absent.filter((piece) => greatestGap(rowOf(after, piece), rowOf(before.weights.embedding.data, piece)) > 0);
  };
  assert.deepEqual(await moved('seen'), ['[UNK]', '[MASK]']);
  assert.deepEqual(await moved('all'), absent);
});

test('a rare label counts as much as a common one under `balance`', async () => {
  const corpus = labelledCorpus(Array.from({ length: 10 }, (_, row) => ['The lamp.', row ? 'common' : 'rare']));
  const rareShare = async (balance) => {
    const settings = { balance, learning_rate: 0.005, epochs: 80, dropout: 0 };
    const { outputs } = await runStage('classifier/fine-tune', { classifier, corpus }, settings);
    const predicted = await runStage('classifier/predict', { ...outputs, text: file(['The lamp.']) });
    return Number((await readLines(predicted.outputs.probabilities))[1].split(',')[1]);
  };
  assert.ok(greatestGap([await rareShare(false), await rareShare(true)], [0.1, 0.5]) < 0.03);
});

for (const [stage, own] of [
  ['classifier/pretrain', { classifier, text, dev: devText }],
  ['classifier/fine-tune', inputs],
]) {
  test(`${stage} goes on after an interruption as if there had been none`, async () => {
    const settings = { max_steps: 12, validate_every: 5, accumulate: 2 };
    const [checkpoint, controller, steps] = [scratch(), new AbortController(), []];
    const stopping = {
      checkpoint,
      signal: controller.signal,
      progress: ({ done }) => done === 7 && controller.abort(),
    };
    await assert.rejects(runStage(stage, own, settings, stopping), { name: 'AbortError' });
    const resumed = await runStage(stage, own, settings, { checkpoint, progress: ({ done }) => steps.push(done) });
    const whole = await runStage(stage, own, settings);
    assert.deepEqual(steps.filter(Boolean), [8, 9, 10, 11, 12]);
    assert.ok(weightsOf(resumed).equals(weightsOf(whole)));
    assert.deepEqual(resumed.metrics, whole.metrics);
  });
}

test('test sentences in the training text leave no trace in any weight, given `exclude`', async () => {
  const [train, held] = [await readCorpus(data.train), await readCorpus(data.test)];
  const leaky = scratch();
  await writeCorpus(leaky, {
    source: [...train.source, 'Etwas anderes.', held.source[1]],
    target: [...train.target, ` ${held.target[0].toUpperCase()}`, 'Another translation.'],
    labels: [...train.labels, 'positive', 'only here'],
  });
  const leakyText = [text, testText];
  for (const [stage, clean, leak, settings, count] of [
    ['classifier/create', { text }, { text: leakyText }, SMALL, 150],
    ['classifier/pretrain', { classifier, text }, { text: leakyText }, { max_steps: 3 }, 150],
    ['classifier/fine-tune', inputs, { corpus: leaky }, { max_steps: 3 }, 2],
  ]) {
    const guarded = await runStage(stage, { ...clean, ...leak, exclude: data.test }, settings);
    assert.equal(guarded.metrics.excluded, count, stage);
    assert.ok(weightsOf(guarded).equals(weightsOf(await runStage(stage, clean, settings))), stage);
    assert.ok(!weightsOf(guarded).equals(weightsOf(await runStage(stage, { ...clean, ...leak }, settings))), stage);
  }
});

test("a sentence's probabilities depend on neither its batch nor the engine", async () => {
  const sentences = ['', ...(await readLines(testText)).slice(0, 20)];
  const [ours, other] = await Promise.all(
    [native, wasm].map((engine) => Predictor.open(tuned.outputs.classifier, { engine, productType: 'float32' })),
  );
  assert.deepEqual(ours.probabilities([]), []);
  for (const [row, together] of ours.probabilities(sentences).entries()) {
    assert.ok(Math.abs(together.reduce((a, b) => a + b) - 1) < 1e-6);
    assert.ok(greatestGap(together, other.probabilities([sentences[row]])[0]) < 1e-5);
  }
});

test('prediction keeps every line in its place: empty, over-long, and past the first chunk', async () => {
  const lines = await readLines(testText);
  const long = `\ufeff${['', 'very '.repeat(100), ...Array(14).fill(lines).flat()].join('\r\n')}`;
  const { outputs, metrics, warnings } = await runStage('classifier/predict', { ...tuned.outputs, text: file(long) });
  assert.deepEqual(metrics, { lines: 2102, cut_lines: 1 });
  assert.match(warnings[0], /text:2: this line is too long/);
  const labels = await readLines(outputs.labels);
  assert.equal(labels[0], '');
  assert.deepEqual(labels.slice(-150), labels.slice(2, 152));
  const table = await readLines(outputs.probabilities);
  assert.deepEqual([table[0], table.length], ['"negative","neutral","positive"', 2103]);
});

test('further fine-tuning keeps the labels if it can, and otherwise learns new ones', async () => {
  const labelsAfter = async (...labels) => {
    const corpus = labelledCorpus(labels.map((label) => ['The lamp.', label]));
    return (await runStage('classifier/fine-tune', { ...tuned.outputs, corpus })).metrics.labels;
  };
  assert.deepEqual(await labelsAfter(' POSITIVE', 'Negative'), ['negative', 'neutral', 'positive']);
  assert.deepEqual(await labelsAfter('5', '1.0'), ['1', '5']);
});

test('bad input is refused with its place and cause', async () => {
  const refuses = (stage, own, message) => assert.rejects(runStage(stage, own), { name: 'InputError', message });
  const tune = (own, message) => refuses('classifier/fine-tune', { ...inputs, ...own }, message);
  const corpusOf = (...labels) => labelledCorpus(labels.map((label) => ['The lamp.', label]));
  await tune({ corpus: scratch({ source: 'a\n', target: 'b\n' }) }, /has no labels/);
  await tune({ corpus: corpusOf('a', ' ', 'b') }, /labels:2: this sentence has no label/);
  await tune({ corpus: corpusOf('a', 'A') }, /has only the label "a"/);
  await tune({ corpus: corpusOf(...Array(600).keys()) }, /labels:501: there are more than 500 different labels/);
  await tune({ dev: corpusOf('positive', 'mixed') }, /labels:2: no sentence to learn from has the label "mixed"/);
  await tune({ exclude: data.train }, /has no text to use that is not in `exclude`/);
  await tune({ classifier: scratch() }, /is not a classifier: config.json is missing/);
  await tune({ classifier: scratch({ 'config.json': '{"model_type": "bert"}' }) }, /classifier\/import makes one/);
  await refuses('classifier/create', { text: file('\n \n') }, /has no text to use\./);
  await refuses('classifier/pretrain', { classifier, text: file('') }, /has no text to use\./);
  await refuses('classifier/predict', { classifier, text }, /has learnt no labels yet/);

  const edited = (from, to) => {
    const folder = scratch();
    cpSync(classifier, folder, { recursive: true });
    writeFileSync(join(folder, 'config.json'), readFileSync(join(folder, 'config.json'), 'utf8').replace(from, to));
    return { classifier: folder };
  };
  await tune(edited('classifier": 1', 'classifier": 2'), /format 2, which needs a newer Graftline/);
  await tune(edited('"layers": 1', '"layers": 2'), /encoder\.1\.self\.query\.weight is absent/);
});
