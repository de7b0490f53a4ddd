import assert from 'node:assert/strict';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { assertPinned, file, runStage } from '../harness.js';
import { RELEASED_MODEL as released, rounded, SMALL, syntheticCorpora } from './tiny.js';

// Unlike the native engine's, WebAssembly's arithmetic is the same on every processor.
process.env.GRAFTLINE_ENGINE = 'wasm';
mock.method(console, 'log', () => {});

const data = await syntheticCorpora(100);
const corpora = { corpus: data.train, dev: data.dev };

test('model/train is pinned', async () => {
  const result = await runStage('model/train', corpora, { ...SMALL, epochs: 2 });
  assertPinned(
    result,
    'v1 bpe=1 corpus=1 lines=1 metrics=1 networks=1 random=1 search=1 tokenizer=1 training=1 3cb79f3b84e2',
    rounded(result),
  );
});

test('model/fine-tune is pinned', async () => {
  const settings = { loss: 'log-likelihood', tokens: 'pronouns', batch_tokens: 300 };
  const result = await runStage('model/fine-tune', { ...corpora, model: released }, settings);
  assertPinned(
    result,
    'v2 bpe=1 corpus=1 lines=1 metrics=1 networks=1 pronouns=1 random=1 search=1 tokenizer=1 training=1 75eeddcfe03a',
    rounded(result),
  );
});

test('model/fine-tune says when a list of words has no effect', async () => {
  const inputs = { corpus: data.dev, model: released, word_list: file(['Festplatte']) };
  const warningOf = async (settings) =>
    (await runStage('model/fine-tune', inputs, { max_steps: 1, ...settings })).warnings.join();
  assert.match(await warningOf({ loss: 'max-margin' }), /has no effect: .* `tokens: pronouns`/);
  assert.match(await warningOf({ loss: 'max-margin', tokens: 'pronouns' }), /^No listed word occurs/);
});

test('model/translate is pinned', async () => {
  assertPinned(
    await runStage('model/translate', { model: released, text: join(data.test, 'source') }),
    'v1 bpe=1 lines=1 networks=1 search=1 tokenizer=1 9c5f1780733f',
  );
});
