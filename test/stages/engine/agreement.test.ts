import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gradients } from '../../../stages/engine/gradients.js';
import { assign, constant, input, Variable } from '../../../stages/engine/graph.js';
import { dropout, gelu, swish } from '../../../stages/engine/neural.js';
import { add, apply, total } from '../../../stages/engine/ops.js';
import { Learner } from '../../../stages/model/learner.js';
import { untrained } from '../../../stages/model/trainer.js';
import { initialWeights } from '../../../stages/model/weights.js';
import { Random } from '../../../stages/random.js';
import { randomBatch, tinyNetwork } from '../model/tiny.js';
import { evaluate, floats, greatestGap, ints, native, wasm } from './engines.js';

const settings = { adam_beta1: 0.9, adam_beta2: 0.98, clip_norm: 1 };
const hybrid = { lambda: 0.5, margin: 0.3, temperature: 0.5, exclude_reference: true, weighting: 'mean' };

function losses(engine, productType, kind, loss) {
  const network = tinyNetwork(kind);
  const objective = { labelSmoothing: 0.1, discriminative: loss && { ...hybrid, loss } };
  using learner = new Learner({ engine, productType }, network, objective, {
    ...settings,
    dropout: 0,
    accumulate: 1,
    seed: 1,
  });
  learner.restore(untrained(initialWeights(network.weights, 1)));
  const random = new Random('batches');
  return Array.from({ length: 8 }, (_, i) => learner.train([randomBatch(random)], i + 1, 0.01 / (i + 1)).loss);
}

for (const [kind, loss] of [['pre'], ['post', 'max-margin'], ['rnn', 'log-likelihood']]) {
  test(`native TensorFlow and WebAssembly give the same loss (${kind}, ${loss ?? 'plain'}), over steps of many shapes`, () => {
    const expected = losses(wasm, 'float32', kind, loss);
    assert.equal(new Set(expected).size, 8);
    assert.ok(greatestGap(losses(native, 'float32', kind, loss), expected) < 1e-4);
  });
}

test('mixed precision follows float32 closely', () => {
  for (const kind of ['pre', 'rnn']) {
    assert.ok(greatestGap(losses(native, native.fastType, kind), losses(native, 'float32', kind)) < 0.05);
  }
});

/** At -6, -1, 0, 0.5 and 2. The normal distribution function there is 1e-9, 0.158655, 0.5, 0.691462 and 0.977250. */
const activations = [
  [gelu, [0, -0.158655, 0, 0.345731, 1.9545], [0, -0.083315, 0.5, 0.867495, 1.085232]],
  [swish, [-0.014836, -0.268941, 0, 0.31123, 1.761594], [-0.012326, 0.072329, 0.5, 0.739961, 1.090784]],
];

for (const engine of [native, wasm]) {
  for (const [activation, values, slopes] of activations) {
    test(`${engine.name}: ${activation.name} and its gradient have their known values`, () => {
      const x = input('float32', 1);
      const y = activation(x);
      const [slope] = gradients(total(y), [x], constant(1));
      const found = evaluate(engine, [[x, floats([5], [-6, -1, 0, 0.5, 2])]], { y, slope });
      assert.ok(greatestGap(found.y.data, values) < 2e-6);
      assert.ok(greatestGap(found.slope.data, slopes) < 2e-6);
    });
  }

  test(`${engine.name}: dropout keeps the mean, and depends on its seed alone`, () => {
    const [x, seed] = [input('float32', 2), input('int32', 1)];
    const draw = (...values) => {
      const fed = [
        [x, floats([201, 98], Array(201 * 98).fill(1))],
        [seed, ints([2], values)],
      ];
      return evaluate(engine, fed, { y: dropout(x, 0.2, seed) }).y.data;
    };
    const kept = draw(1, 2).filter((value) => value !== 0);
    assert.ok(kept.every((value) => Math.abs(value - 1.25) < 1e-4));
    assert.ok(Math.abs(kept.length / (201 * 98) - 0.8) < 0.01);
    assert.deepEqual(draw(1, 2), draw(1, 2));
    assert.notDeepEqual(draw(1, 2), draw(1, 3));
  });

  test(`${engine.name}: a program reads a variable as it was before its own updates`, () => {
    const [variable, x] = [new Variable(), input('float32', 1)];
    const set = { inputs: { x }, outputs: {}, updates: [assign(variable, x)] };
    const swap = { inputs: { x }, outputs: { old: add(variable.value, 0) }, updates: [assign(variable, x)] };
    const session = engine.load([set, swap]);
    session.run(set, { x: floats([1], [0]) });
    for (let i = 1; i < 200; i++) assert.equal(session.run(swap, { x: floats([1], [i]) }).old.data[0], i - 1);
    session.close();
  });
}

test('an operation with no gradient is refused, not passed over', () => {
  const x = input('float32', 1);
  assert.throws(() => gradients(total(add(x, apply('Sin', x))), [x], constant(1)), /Sin has no gradient/);
});
