import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { input } from '../../../stages/engine/graph.js';
import { drawToken, likeliestTokens } from '../../../stages/model/choice.js';
import { Learner } from '../../../stages/model/learner.js';
import { untrained } from '../../../stages/model/trainer.js';
import { initialWeights } from '../../../stages/model/weights.js';
import { Random } from '../../../stages/random.js';
import { evaluate, floats, native, wasm } from '../engine/engines.js';
import { batchOf, randomSentence, tinyNetwork } from './tiny.js';

function learnerFor(kind, objective, accumulate = 1) {
  const network = tinyNetwork(kind);
  const settings = { adam_beta1: 0.9, adam_beta2: 0.98, clip_norm: 1, dropout: 0, seed: 1, accumulate };
  const learner = new Learner({ engine: native, productType: 'float32' }, network, objective, settings);
  learner.restore(untrained(initialWeights(network.weights, 1)));
  return learner;
}

test('accumulated batches make the same steps as one large batch', () => {
  const [whole, parts] = [1, 3].map((accumulate) => learnerFor('pre', { labelSmoothing: 0.1 }, accumulate));
  const random = new Random('pairs');
  for (let step = 1; step <= 4; step++) {
    const pairs = Array.from({ length: 6 }, () => [randomSentence(random), randomSentence(random)]);
    const expected = whole.train([batchOf(pairs)], step, 0.01);
    const actual = parts.train([pairs.slice(0, 1), pairs.slice(1, 3), pairs.slice(3)].map(batchOf), step, 0.01);
    assert.ok(Math.abs(actual.loss - expected.loss) < 1e-4 && Math.abs(actual.norm - expected.norm) < 1e-3);
  }
});

for (const engine of [native, wasm]) {
  test(`${engine.name}: the likeliest tokens are those that sorting gives`, () => {
    const property = fc.property(fc.integer({ min: 2, max: 2500 }), fc.integer({ min: 1, max: 6 }), (size, count) => {
      const random = new Random(size, count);
      const rows = [0, 1, 2].map(() => random.shuffle(Array.from({ length: size }, (_, i) => i + 1)));
      const x = input('float32', 2);
      const { tokens } = evaluate(engine, [[x, floats([3, size], rows.flat())]], likeliestTokens(x, size, count));
      const expected = rows.flatMap((row) => [...row.keys()].sort((a, b) => row[b] - row[a]).slice(0, count));
      assert.deepEqual([...tokens.data], expected);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test(`${engine.name}: evenly spread draws give each token its probability's share`, () => {
    const [x, draws] = [input('float32', 2), input('float32', 2)];
    const fed = [
      [x, floats([8, 5], Array(8).fill([0, 0.25, 0, 0.625, 0.125]).flat())],
      [
        draws,
        floats(
          [8, 1],
          [1, 2, 3, 4, 5, 6, 7, 8].map((i) => i / 8),
        ),
      ],
    ];
    assert.deepEqual([...evaluate(engine, fed, drawToken(x, 5, draws)).tokens.data], [1, 1, 3, 3, 3, 3, 3, 4]);
  });
}
