import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { gradients } from '../../../stages/engine/gradients.js';
import { constant, input } from '../../../stages/engine/graph.js';
import { computeLoss } from '../../../stages/model/loss.js';
import { evaluate, floats, greatestGap, ints, native } from '../engine/engines.js';

const SIZE = 5;

/** With the identity for embeddings, the states are the logits. */
function onEngine(rows, objective) {
  const [states, embeddings] = [input('float32', 2), input('float32', 2)];
  const [reference, targeted] = [input('int32', 1), input('float32', 1)];
  const { loss } = computeLoss(
    { states, output: { embeddings }, reference, targeted, productType: 'float32' },
    objective,
  );
  const identity = Array.from({ length: SIZE * SIZE }, (_, i) => Number(i % (SIZE + 1) === 0));
  const column = (name) => rows.flatMap((row) => row[name]);
  const fed = [
    [states, floats([rows.length, SIZE], column('logits'))],
    [embeddings, floats([SIZE, SIZE], identity)],
    [reference, ints([rows.length], column('reference'))],
    [targeted, floats([rows.length], column('targeted').map(Number))],
  ];
  const result = evaluate(native, fed, { loss, gradient: gradients(loss, [states], constant(1))[0] });
  return { loss: result.loss.data[0], gradient: result.gradient.data };
}

const mean = (values) => (values.length ? values.reduce((a, b) => a + b) / values.length : 0);

/** Equations 2 to 5, token by token. */
function byEquations(rows, { labelSmoothing, discriminative: d }) {
  const real = rows.filter(({ reference }) => reference !== 0);
  const generative = mean(
    real.map(({ logits, reference }) => {
      const costs = logits.map((logit) => Math.log(logits.reduce((sum, x) => sum + Math.exp(x), 0)) - logit);
      return (1 - labelSmoothing) * costs[reference] + labelSmoothing * mean(costs);
    }),
  );
  if (!d) return generative;
  const perToken = real
    .filter(({ targeted }) => targeted)
    .map(({ logits, reference }) => {
      const plus = logits[reference];
      const minus = Math.max(...logits.filter((_, i) => !d.exclude_reference || i !== reference));
      if (d.loss === 'max-margin') return Math.max(0, d.margin - plus + minus);
      const [a, b] = [Math.exp(plus / d.temperature), Math.exp(minus / d.temperature)];
      return -Math.log(a / (a + b));
    });
  const [n, k] = [real.length, perToken.length || 1];
  const divisor = { mean: n, targeted: k, sum: n * k }[d.weighting];
  return d.lambda * generative + ((1 - d.lambda) * perToken.reduce((a, b) => a + b, 0)) / divisor;
}

test('values and gradients follow the equations, for every setting', () => {
  // Logits are apart, and no gap equals the margin, so that the loss is smooth at each point tried.
  const logits = fc.uniqueArray(fc.integer({ min: -12, max: 12 }), { minLength: SIZE, maxLength: SIZE });
  const row = fc.record({
    logits: logits.map((values) => values.map((value) => value / 4)),
    reference: fc.nat(SIZE - 1),
    targeted: fc.boolean(),
  });
  const discriminative = fc.record({
    loss: fc.constantFrom('max-margin', 'log-likelihood'),
    lambda: fc.constantFrom(0, 0.5, 0.8),
    margin: fc.constantFrom(0.3, 1.1),
    temperature: fc.constantFrom(1, 0.5),
    exclude_reference: fc.boolean(),
    weighting: fc.constantFrom('mean', 'targeted', 'sum'),
  });
  const objective = fc.record({
    labelSmoothing: fc.constantFrom(0, 0.1),
    discriminative: fc.option(discriminative, { nil: undefined }),
  });
  const batch = fc.array(row, { minLength: 1, maxLength: 5 }).filter((rows) => rows.some((one) => one.reference));
  fc.assert(
    fc.property(batch, objective, (rows, settings) => {
      const { loss, gradient } = onEngine(rows, settings);
      assert.ok(Math.abs(loss - byEquations(rows, settings)) < 1e-4);
      const slopes = Array.from(gradient, (_, at) => {
        const moved = structuredClone(rows);
        moved[Math.floor(at / SIZE)].logits[at % SIZE] += 1e-6;
        return (byEquations(moved, settings) - byEquations(rows, settings)) / 1e-6;
      });
      assert.ok(greatestGap(gradient, slopes) < 1e-4);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a worked case: by default a pronoun weighs no more than it does when all tokens are targeted', () => {
  const discriminative = { loss: 'log-likelihood', lambda: 0, temperature: 1, exclude_reference: false };
  const rows = [true, false, false, false].map((targeted) => ({ logits: [0, 1, 3, 0, 0], reference: 1, targeted }));
  for (const [weighting, divisor] of Object.entries({ mean: 4, targeted: 1, sum: 4 })) {
    const { loss, gradient } = onEngine(rows, { labelSmoothing: 0, discriminative: { ...discriminative, weighting } });
    // log(1 + e^2) = 2.126928, and its slope is 1 / (1 + e^-2) = 0.880797.
    assert.ok(Math.abs(loss - 2.126928 / divisor) < 1e-5);
    const slope = 0.880797 / divisor;
    assert.ok(greatestGap(gradient, [0, -slope, slope, ...Array(17).fill(0)]) < 1e-5);
  }
});

test('a worked case: the margin loss pushes the reference up and the best token down', () => {
  const discriminative = { loss: 'max-margin', lambda: 0, margin: 0.3, exclude_reference: false, weighting: 'mean' };
  const rows = [
    { logits: [0, 1, 3, 0, 0], reference: 1, targeted: true },
    { logits: [0, 4, 3, 0, 0], reference: 1, targeted: true },
  ];
  const { loss, gradient } = onEngine(rows, { labelSmoothing: 0, discriminative });
  assert.ok(Math.abs(loss - (2.3 + 0.3) / 2) < 1e-6);
  assert.ok(greatestGap(gradient, [0, -0.5, 0.5, 0, 0, 0, 0, 0, 0, 0]) < 1e-6);
});
