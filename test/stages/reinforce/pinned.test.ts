import { join } from 'node:path';
import { mock, test } from 'node:test';
import { assertPinned, runStage } from '../harness.js';
import { RELEASED_MODEL as model, rounded, syntheticCorpora } from '../model/tiny.js';

// Unlike the native engine's, WebAssembly's arithmetic is the same on every processor.
process.env.GRAFTLINE_ENGINE = 'wasm';
mock.method(console, 'log', () => {});

const { train: corpus, dev } = await syntheticCorpora(24);
const blank = await runStage('classifier/create', { text: join(corpus, 'target') }, { layers: 1, width: 8 });
const { classifier } = (await runStage('classifier/fine-tune', { ...blank.outputs, corpus }, { epochs: 1 })).outputs;
const warmed = await runStage('model/warm-critic', { model, corpus }, { reward: 'bleu', batch_size: 12 });

test('model/warm-critic is pinned', () => {
  assertPinned(
    warmed,
    'v1 bpe=1 classifier=1 corpus=1 lines=1 networks=1 random=1 rewards=1 search=1 tokenizer=1 training=1 ced9f4b251e5',
    rounded(warmed),
  );
});

for (const [method, digest] of Object.entries({
  reinforce: 'b69060065daa',
  'mo-reinforce': '3fbf12b348ce',
  'actor-critic': 'db1130903153',
})) {
  test(`model/reinforce is pinned for ${method}`, async () => {
    const settings = { method, reward: 'harmonic', batch_size: 12, epochs: 1, learning_rate: 0.003 };
    const result = await runStage('model/reinforce', { model, corpus, dev, classifier, ...warmed.outputs }, settings);
    assertPinned(
      result,
      `v1 bpe=1 classifier=1 corpus=1 lines=1 metrics=1 networks=1 random=1 rewards=1 search=1 tokenizer=1 training=1 ${digest}`,
      rounded(result),
    );
  });
}

for (const [measure, digest] of Object.entries({
  reward: '3384aa4965dc',
  loss: '6670b1713fe8',
  length: '59384879794a',
})) {
  test(`data/difficulty is pinned for ${measure}`, async () => {
    const result = await runStage('data/difficulty', { model, corpus, classifier }, { measure, reward: 'harmonic' });
    assertPinned(
      result,
      `v1 bpe=1 classifier=1 corpus=1 lines=1 networks=1 random=1 rewards=1 search=1 tokenizer=1 ${digest}`,
      rounded(result),
    );
  });
}
