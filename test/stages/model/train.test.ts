import assert from 'node:assert/strict';
import { cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { readLines } from '../../../stages/io/lines.js';
import { readModel } from '../../../stages/model/folder.js';
import { file, runStage, scratch } from '../harness.js';
import { SMALL, syntheticCorpora } from './tiny.js';

process.env.GRAFTLINE_ENGINE = 'native';
mock.method(console, 'log', () => {});

const data = await syntheticCorpora(1500);
const inputs = { corpus: data.train, dev: data.dev };
const weightsOf = ({ outputs }) => readFileSync(join(outputs.model, 'model.safetensors'));
const trained = await runStage('model/train', inputs, {
  ...SMALL,
  width: 64,
  merges: 900,
  epochs: 12,
  learning_rate: 0.004,
});
const { model } = trained.outputs;

async function translated(lines, settings = {}, using = model) {
  const result = await runStage('model/translate', { model: using, text: file(lines) }, settings);
  return { ...result, lines: await readLines(result.outputs.text) };
}

test('a trained model takes plain text and gives plain text', async () => {
  assert.ok(trained.metrics.dev_bleu > 70, `BLEU ${trained.metrics.dev_bleu}`);
  for (const beam of [1, 5]) {
    const { lines } = await translated(['Gestern sahen wir die Lampe.', 'Der Vater ist sehr müde.'], { beam });
    assert.deepEqual(lines, ['We saw the lamp yesterday.', 'The father is very tired.']);
  }
});

test('the weights kept are those with the best dev score', async () => {
  const { curve, dev_bleu, best_step } = trained.metrics;
  assert.equal(dev_bleu, Math.max(...curve.map((point) => point.dev_bleu)));
  // A rate this high only does harm, so the first scoring is the best and patience ends the run.
  const settings = { learning_rate: 0.05, warmup: 100, epochs: 9, batch_tokens: 300, validate_every: 2, patience: 3 };
  const harmed = await runStage('model/fine-tune', { ...inputs, model }, { ...settings, select_by: 'perplexity' });
  assert.equal(harmed.metrics.steps, harmed.metrics.best_step + 6);
  const output = await translated(await readLines(join(data.dev, 'source')), { beam: 1 }, harmed.outputs.model);
  const scored = await runStage('eval/translation', {
    hypothesis: output.outputs.text,
    reference: join(data.dev, 'target'),
  });
  assert.equal(scored.metrics.bleu, harmed.metrics.dev_bleu);
  assert.ok(best_step > 0);
});

test('empty, unknown and very long lines never shift a line', async () => {
  const sentence = 'Der Vater ist sehr müde.';
  const result = await translated(['', sentence, '  ', '猫 🙂', Array(100).fill(sentence).join(' '), sentence, '']);
  assert.equal(result.lines.length, 7);
  assert.deepEqual(
    [0, 2, 6].map((i) => result.lines[i]),
    ['', '', ''],
  );
  assert.deepEqual(
    [1, 5].map((i) => result.lines[i]),
    Array(2).fill('The father is very tired.'),
  );
  assert.equal(result.metrics.split_lines, 1);
  assert.match(result.warnings[0], /text:5 is over the model's max_length/);
  assert.deepEqual((await translated([])).lines, []);
});

test('training that is interrupted again and again ends with the same weights as an unbroken run', async () => {
  const settings = { ...SMALL, epochs: 4, validate_every: 20, accumulate: 2, average: 2 };
  const whole = await runStage('model/train', inputs, settings);
  const checkpoint = scratch();
  const attempt = (stopAt) => {
    const controller = new AbortController();
    const steps = [];
    const progress = ({ done }) => done > 0 && steps.push(done) && done === stopAt && controller.abort();
    return {
      steps,
      result: runStage('model/train', inputs, settings, { checkpoint, progress, signal: controller.signal }),
    };
  };
  for (const stopAt of [7, 20, 61]) await assert.rejects(attempt(stopAt).result, { name: 'AbortError' });
  const last = attempt();
  const resumed = await last.result;
  assert.equal(last.steps[0], 62);
  assert.ok(weightsOf(resumed).equals(weightsOf(whole)));
  assert.deepEqual(resumed.metrics, whole.metrics);

  truncateSync(join(checkpoint, 'training.safetensors'), 5000);
  const again = await attempt().result;
  assert.match(again.warnings[0], /starts again.*cut short/);
  assert.ok(weightsOf(again).equals(weightsOf(whole)));
});

test('averaging keeps the mean of the last weights, and leaves training as it was', async () => {
  const weightsAfter = async (max_steps, average) => {
    const settings = { max_steps, average, validate_every: 2, warmup: 0, decay: 'none' };
    const { outputs } = await runStage('model/fine-tune', { model, corpus: data.train }, settings);
    return (await readModel(outputs.model)).weights.embedding.data;
  };
  const [fourth, sixth] = [await weightsAfter(4, 1), await weightsAfter(6, 1)];
  assert.notDeepEqual(fourth, sixth);
  assert.deepEqual(
    await weightsAfter(6, 2),
    fourth.map((value, i) => (value + sixth[i]) / 2),
  );
});

test('an RNN trains and translates through the same stages', async () => {
  const settings = {
    ...SMALL,
    architecture: 'rnn',
    width: 128,
    hidden: 128,
    merges: 900,
    epochs: 14,
    learning_rate: 0.02,
  };
  const { outputs } = await runStage('model/train', inputs, { ...settings, select_by: 'perplexity' });
  const { lines } = await translated(['Gestern sahen wir die Lampe.'], {}, outputs.model);
  assert.deepEqual(lines, ['We saw the lamp yesterday.']);
});

test('the seed, and each choice of loss and tokens, gives other weights', async () => {
  const choices = [
    {},
    { seed: 2 },
    { loss: 'max-margin' },
    { loss: 'log-likelihood' },
    { loss: 'max-margin', tokens: 'pronouns' },
  ];
  const results = new Set();
  for (const choice of choices) {
    const tuned = await runStage('model/fine-tune', { model, corpus: data.train }, { max_steps: 3, ...choice });
    results.add(weightsOf(tuned).toString('base64'));
  }
  assert.equal(results.size, choices.length);
});

test('a loss that is not finite stops the job', async () => {
  const settings = { ...SMALL, learning_rate: 1e38, warmup: 0 };
  await assert.rejects(runStage('model/train', inputs, settings), /not finite at step \d+\. Try a lower learning_rate/);
});

test('pairs that cannot be used are counted, and a corpus with no other is refused', async () => {
  const corpus = scratch({ source: 'a b\n\na b a b a b\n', target: 'c d\nc\nc\n' });
  const { metrics, warnings } = await runStage('model/train', { corpus }, { ...SMALL, epochs: 1, max_length: 4 });
  assert.deepEqual([metrics.pairs, metrics.skipped], [1, 2]);
  assert.match(warnings.join(), /2 of 3 pairs are left out/);
  await assert.rejects(
    runStage('model/train', { corpus: scratch({ source: 'a\n', target: '\n' }) }, SMALL),
    /no pair to use/,
  );
  const phases = scratch({ source: 'a\nb\n', target: 'a\nb\n', phases: '2\n1\n' });
  await assert.rejects(runStage('model/train', { corpus: phases }, SMALL), /phases:2: "1" is not/);
});

test('a damaged model is refused with the file and the cause', async () => {
  const damaged = (change) => {
    const copy = scratch();
    cpSync(model, copy, { recursive: true });
    change((name) => join(copy, name));
    return translated(['a'], {}, copy);
  };
  const edit = (from, to) => (path) =>
    writeFileSync(path('config.json'), readFileSync(path('config.json'), 'utf8').replace(from, to));
  await assert.rejects(translated(['a'], {}, scratch()), /is not a model: config.json is missing/);
  await assert.rejects(
    damaged((path) => truncateSync(path('model.safetensors'), 20000)),
    /model.safetensors .* cut short/,
  );
  await assert.rejects(damaged(edit('"layers": 1', '"layers": 2')), /is absent, but config.json makes it/);
  await assert.rejects(damaged(edit('"graftline_model": 1', '"graftline_model": 99')), /needs a newer Graftline/);
});
