import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { readCorpus, writeCorpus } from '../../../stages/corpus/folder.js';
import { builtInStages } from '../../../stages/index.js';
import { readLines } from '../../../stages/io/lines.js';
import { harmonic } from '../../../stages/reinforce/rewards.js';
import { file, runStage, scratch } from '../harness.js';
import { SMALL, syntheticCorpora } from '../model/tiny.js';

process.env.GRAFTLINE_ENGINE = 'native';
mock.method(console, 'log', () => {});

const data = await syntheticCorpora(12);
const corpus = data.train;
const made = async (stage, inputs, settings) => Object.values((await runStage(stage, inputs, settings)).outputs)[0];

const blank = await made('classifier/create', { text: join(corpus, 'target') }, { layers: 1, width: 16, merges: 300 });
const classifier = await made(
  'classifier/fine-tune',
  { classifier: blank, corpus },
  { learning_rate: 0.01, epochs: 40 },
);

/** The actors learn their few pairs by heart, but also learn to dodge two times in three, so there is reward to gain. */
const { source: sources, target: targets } = await readCorpus(corpus);
const dodging = scratch();
const dodges = targets.map(() => 'No.');
await writeCorpus(dodging, {
  source: [...sources, ...sources, ...sources],
  target: [...targets, ...dodges, ...dodges],
});
const quick = {
  ...SMALL,
  merges: 900,
  width: 32,
  warmup: 10,
  label_smoothing: 0,
  decay: 'none',
  dropout: 0,
  precision: 'float32',
};
const actors = {
  transformer: await made('model/train', { corpus: dodging }, { ...quick, learning_rate: 0.01, epochs: 80 }),
  rnn: await made(
    'model/train',
    { corpus: dodging },
    { ...quick, architecture: 'rnn', hidden: 96, learning_rate: 0.01, epochs: 200 },
  ),
};
const critics = {};
for (const [kind, model] of Object.entries(actors)) {
  const settings = { reward: 'bleu', epochs: 20, learning_rate: 0.005, sample_length: 16 };
  critics[kind] = await runStage('model/warm-critic', { model, corpus }, settings);
}
const model = actors.rnn;
const { critic } = critics.rnn.outputs;
const weightsOf = ({ outputs }) => readFileSync(join(outputs.model, 'model.safetensors'));

for (const [kind, { metrics }] of Object.entries(critics)) {
  test(`${kind}: the critic's error falls`, () => {
    const errors = metrics.curve.map((point) => point.critic_error);
    assert.ok(errors.length === 20 && metrics.critic_error < errors[0] / 2, String(errors));
  });
}

for (const [kind, method, reward] of [
  ['transformer', 'actor-critic', 'harmonic'],
  ['rnn', 'reinforce', 'bleu'],
  ['rnn', 'mo-reinforce', 'classifier'],
  ['rnn', 'actor-critic', 'harmonic'],
]) {
  test(`${kind}: ${method} raises the reward ${reward}`, async () => {
    const inputs = { model: actors[kind], corpus, dev: corpus, classifier, critic: critics[kind].outputs.critic };
    const pace = { batch_size: 12, learning_rate: 0.001, epochs: 30, validate_every: 30 };
    const { metrics, warnings } = await runStage('model/reinforce', inputs, {
      method,
      reward,
      ...pace,
      precision: 'float32',
    });
    assert.ok(metrics.dev_reward > metrics.start_reward + 0.1, JSON.stringify(metrics.curve));
    assert.deepEqual(warnings, []);
  });
}

test('a fine-tuning that is interrupted ends with the weights and curve of an unbroken one', async () => {
  const inputs = { model, corpus, dev: corpus, critic };
  const settings = {
    method: 'actor-critic',
    reward: 'bleu',
    batch_size: 3,
    epochs: 3,
    learning_rate: 0.002,
    dropout: 0.1,
  };
  const unbroken = await runStage('model/reinforce', inputs, settings);
  const [checkpoint, stop] = [scratch(), new AbortController()];
  const progress = ({ done }) => done === 7 && stop.abort();
  await assert.rejects(runStage('model/reinforce', inputs, settings, { checkpoint, progress, signal: stop.signal }), {
    name: 'AbortError',
  });
  const steps = [];
  const resumed = await runStage('model/reinforce', inputs, settings, {
    checkpoint,
    progress: ({ done }) => steps.push(done),
  });
  assert.equal(steps[0], 8);
  assert.deepEqual(resumed.metrics, unbroken.metrics);
  assert.ok(weightsOf(resumed).equals(weightsOf(unbroken)));
});

test('the weights kept have the best dev reward, and a loss of reward is reported', async () => {
  // At the start the model dodges, which is just what this dev set wants.
  const dev = scratch();
  await writeCorpus(dev, { source: sources, target: dodges });
  const settings = { method: 'reinforce', reward: 'bleu', learning_rate: 0.1, validate_every: 2, patience: 2 };
  const { metrics, outputs, warnings } = await runStage('model/reinforce', { model, corpus, dev }, settings);
  assert.equal(metrics.dev_reward, Math.max(...metrics.curve.slice(1).map((point) => point.dev_reward)));
  assert.equal(metrics.steps, metrics.best_step + 4);
  const kept = await runStage(
    'data/difficulty',
    { model: outputs.model, corpus: dev },
    { measure: 'reward', reward: 'bleu' },
  );
  assert.equal(kept.metrics.mean, -metrics.dev_reward);
  assert.match(warnings[0], /dev reward fell from/);
});

async function edited(change) {
  const [dev, folder] = [await readCorpus(data.dev), scratch()];
  change(dev);
  await writeCorpus(folder, dev);
  return folder;
}

const difficultyOf = async (inputs, settings) =>
  readCorpus(
    await made('data/difficulty', { model, ...inputs }, { measure: 'reward', precision: 'float32', ...settings }),
  );

test('each pair is judged by its own label and reference, also after pairs that are left out', async () => {
  const gaps = await edited(({ source, target }) => {
    source[0] = '';
    target[5] = 'word '.repeat(300);
  });
  const scored = {};
  for (const reward of ['bleu', 'classifier', 'harmonic'])
    scored[reward] = await difficultyOf({ corpus: gaps, classifier }, { reward });
  const { source, target, labels } = scored.classifier;
  assert.deepEqual(
    target,
    (await readLines(join(data.dev, 'target'))).filter((_, row) => row !== 0 && row !== 5),
  );

  const text = await made('model/translate', { model, text: file(source) }, { beam: 1, precision: 'float32' });
  const predicted = await runStage('classifier/predict', { classifier, text }, { precision: 'float32' });
  const rows = parse(readFileSync(predicted.outputs.probabilities), { bom: true, columns: true });
  const translations = await readLines(text);
  const known = source.map((line, row) => [line, target[row], translations[row], labels[row]].join());
  const module = file(
    `const known = ${JSON.stringify(known)};
    export default (samples) => samples.map(({ source, reference, translation, label, bleu, classifier }) =>
      known.includes([source, reference, translation, label].join()) ? bleu + 2 * classifier : 9);`,
    'reward.ts',
  );
  scored.module = await difficultyOf({ corpus: gaps, classifier, module }, { reward: 'module' });
  for (const [row, label] of labels.entries()) {
    const [bleu, share, both, own] = Object.values(scored).map(({ scores }) => -scores[row]);
    assert.ok(Math.abs(share - rows[row][label]) < 1e-4);
    assert.ok(Math.abs(both - harmonic(bleu, share, { beta: 0.5, factor: 2 })) < 1e-4);
    assert.ok(Math.abs(own - bleu - 2 * share) < 1e-4);
  }
});

test('a pair is harder for more words, and for a reference that the model does not expect', async () => {
  const pairs = scratch({ source: `${sources[0]}\n`.repeat(2), target: `${targets[0]}\nOld is ${targets[1]}\n` });
  const lengths = await difficultyOf(
    { corpus: scratch({ source: 'a b\n\n', target: 'c  d e\nf\n' }) },
    { measure: 'length' },
  );
  assert.deepEqual(lengths.scores, ['5', '1']);
  const [expected, odd] = (await difficultyOf({ corpus: pairs }, { measure: 'loss' })).scores.map(Number);
  assert.ok(expected > 0 && odd > 2 * expected, `${expected} and ${odd}`);
});

test('labels and critics that do not fit are refused', async () => {
  const run = (inputs) =>
    runStage(
      'model/reinforce',
      { model, corpus, critic, classifier, ...inputs },
      { method: 'actor-critic', reward: 'harmonic' },
    );
  await assert.rejects(run({ corpus: await edited((dev) => delete dev.labels) }), /has no labels. Give corpus\/load/);
  const mixed = await edited(({ source, labels }) => {
    source[0] = '';
    labels.splice(1, 2, ' Positive', 'mixed');
  });
  await assert.rejects(
    run({ corpus: mixed }),
    /labels:3: the classifier knows negative, neutral, positive, but not "mixed"/,
  );
  await assert.rejects(
    run({ critic: critics.transformer.outputs.critic }),
    /warmed up for a model of another architecture/,
  );
  await assert.rejects(run({ critic: model }), /is not a critic\. model\/warm-critic makes one/);
});

test('a missing input or setting is a mistake before anything runs', () => {
  const check = (name, settings, ...inputs) =>
    builtInStages
      .find((stage) => stage.name === name)
      .check(settings, inputs)
      .join(' ');
  assert.match(
    check('model/reinforce', { method: 'actor-critic', reward: 'harmonic' }),
    /input `classifier`.*input `critic`/,
  );
  assert.match(check('model/reinforce', { method: 'reinforce', reward: 'bleu', patience: 2 }), /patience needs a dev/);
  assert.match(check('model/warm-critic', { reward: 'module' }), /needs the input `module`/);
  assert.match(check('data/difficulty', { measure: 'reward' }), /Set `reward`.*needs the input `model`/);
  assert.equal(check('data/difficulty', { measure: 'length' }), '');
  assert.match(check('data/order', { pacing: 'none', passes: 2 }), /`passes` needs a `pacing`/);
});
