/** Folders that a released Graftline wrote must open, and give what they gave then. Never write them again. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { readLines } from '../../stages/io/lines.js';
import { file, runStage, scratch } from './harness.js';

// Unlike the native engine's, WebAssembly's arithmetic is the same on every processor.
process.env.GRAFTLINE_ENGINE = 'wasm';
mock.method(console, 'log', () => {});

const fixture = (name) => join(import.meta.dirname, '../../../test/fixtures', name);
const translate = async (name, inputs) =>
  readLines((await runStage('model/translate', { model: fixture(name), ...inputs })).outputs.text);

test('a model of format 1 translates', async () => {
  const text = file(['Die Lampe ist sehr alt.']);
  assert.deepEqual(await translate('model-format-1', { text }), ['The lamp is very old.']);
});

test('a recurrent model of format 2 translates by its context', async () => {
  const text = file(['Sie ist alt.', 'Sie ist alt.']);
  const context = file(['Die Lampe ist alt.', 'Die Frau ist alt.']);
  assert.deepEqual(await translate('model-format-2-context', { text, context }), ['It is old.', 'She is old.']);
});

test('an imported model of format 2 translates sentence by sentence', async () => {
  const text = file(['Die ist alt. Ist die alt?']);
  assert.deepEqual(await translate('model-format-2-imported', { text }), ['It is old. Is it old?']);
});

test('a classifier of format 1 gives its labels and probabilities', async () => {
  const inputs = { classifier: fixture('classifier-format-1'), text: file(['The lamp is old.', 'She is old.']) };
  const { outputs } = await runStage('classifier/predict', inputs);
  assert.deepEqual(await readLines(outputs.labels), ['thing', 'person']);
  assert.deepEqual((await readLines(outputs.probabilities)).slice(1), ['0.01904325,0.9809567', '0.9815751,0.01842479']);
});

test('a critic of format 1 serves the model that it was warmed up for', async () => {
  const corpus = scratch({ source: 'Sie ist alt.\n', target: 'It is old.\n', context: 'Die Lampe ist alt.\n' });
  const inputs = { model: fixture('model-format-2-context'), critic: fixture('critic-format-1'), corpus };
  const { metrics } = await runStage('model/reinforce', inputs, { method: 'actor-critic', reward: 'bleu', epochs: 1 });
  assert.equal(metrics.curve[0].critic_error.toPrecision(4), '0.05013');
});
