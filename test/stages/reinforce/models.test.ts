/** The whole chain on the kinds of model that read text in their own way. */
import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { readCorpus } from '../../../stages/corpus/folder.js';
import { readModel } from '../../../stages/model/folder.js';
import { START } from '../../../stages/model/vocabulary.js';
import { file, runStage, scratch } from '../harness.js';
import { SMALL } from '../model/tiny.js';
import { marianFiles, WIDTH } from '../pretrained/tiny-marian.js';

// Graphs this small take longer to load on the native engine than to run on this one.
process.env.GRAFTLINE_ENGINE = 'wasm';
mock.method(console, 'log', () => {});

const made = async (stage, inputs, settings = {}) => (await runStage(stage, inputs, settings)).outputs;
const columns = { source: 'Die ist alt.\nIst die alt?\n', target: 'It is old.\nIs it old?\n' };
const module = file(
  'export default (all) => all.map(({ translation }) => (/▁|@@/.test(translation) ? NaN : 1));',
  'plain.ts',
);

async function chain(model, given) {
  const sampling = { sample_length: 8, learning_rate: 0.01 };
  const critic = await made(
    'model/warm-critic',
    { model, corpus: given },
    { ...sampling, reward: 'bleu', start: 'actor' },
  );
  const scored = await made('data/difficulty', { model, corpus: given }, { measure: 'loss' });
  const { corpus } = await made('data/order', scored);
  const settings = { ...sampling, method: 'actor-critic', reward: 'module', epochs: 2 };
  const tuned = await made('model/reinforce', { model, corpus, module, ...critic }, settings);
  const [before, after] = [await readModel(model), await readModel(tuned.model)];
  assert.deepEqual(after.text.settings, before.text.settings);
  assert.notDeepEqual(after.weights.embedding, before.weights.embedding);
  return { after, ordered: await readCorpus(corpus) };
}

test("an imported model is rewarded on plain text, and its start token's embedding stays zero", async () => {
  const { model } = await made('model/import', { folder: scratch(await marianFiles()) });
  const { after } = await chain(model, scratch(columns));
  assert.ok(after.weights.embedding.data.subarray(START * WIDTH, (START + 1) * WIDTH).every((value) => value === 0));
});

test("a model that reads context gets each pair's own through a curriculum, and refuses a corpus with none", async () => {
  const corpus = scratch({ ...columns, context: '\nDie ist alt.\n' });
  const { model } = await made('model/train', { corpus }, { ...SMALL, context: true, epochs: 1 });
  const { ordered } = await chain(model, corpus);
  assert.equal(ordered.context[ordered.source.indexOf('Ist die alt?')], 'Die ist alt.');
  await assert.rejects(chain(model, scratch(columns)), /reads each sentence's context/);
});
