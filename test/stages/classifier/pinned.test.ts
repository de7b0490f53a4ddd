import { join } from 'node:path';
import { mock, test } from 'node:test';
import { assertPinned, file, runStage } from '../harness.js';
import { savedBert } from './saved-bert.js';
import { SMALL } from './small.js';

// Unlike the native engine's, WebAssembly's arithmetic is the same on every processor.
process.env.GRAFTLINE_ENGINE = 'wasm';
mock.method(console, 'log', () => {});

const { train, dev } = (await runStage('corpus/generate', {}, { pairs: 100, test_pairs: 40 })).outputs;
const text = join(train, 'target');
const created = await runStage('classifier/create', { text }, SMALL);
const imported = await runStage('classifier/import', { folder: await savedBert() });

test('classifier/create is pinned', () =>
  assertPinned(created, 'v2 bpe=1 classifier=1 corpus=1 lines=1 networks=1 random=1 2550b2a2fe08'));

test('classifier/import is pinned', () => assertPinned(imported, 'v2 classifier=1 corpus=1 lines=1 211ca971a3d6'));

test('classifier/pretrain is pinned', async () => {
  const result = await runStage('classifier/pretrain', { ...created.outputs, text });
  assertPinned(result, 'v2 classifier=1 corpus=1 lines=1 networks=1 random=1 training=1 50ae2ddfd845');
});

test('classifier/fine-tune is pinned', async () => {
  const result = await runStage('classifier/fine-tune', { ...created.outputs, corpus: train, dev }, { balance: true });
  assertPinned(result, 'v2 classifier=1 corpus=1 lines=1 metrics=1 networks=1 random=1 training=1 13d13076d091');
});

test('classifier/predict is pinned', async () => {
  const result = await runStage('classifier/predict', {
    ...imported.outputs,
    text: file(['The lamp is old.', '', 'Lamps']),
  });
  assertPinned(result, 'v1 classifier=1 lines=1 networks=1 5b4f1aa79135');
});
