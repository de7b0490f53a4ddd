import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gradients } from '../../../stages/engine/gradients.js';
import { constant } from '../../../stages/engine/graph.js';
import { Decoder } from '../../../stages/model/decoder.js';
import { Parameters } from '../../../stages/model/parameters.js';
import { search } from '../../../stages/model/search.js';
import { traceLoss } from '../../../stages/model/steps.js';
import { END } from '../../../stages/model/vocabulary.js';
import { initialWeights } from '../../../stages/model/weights.js';
import { Random } from '../../../stages/random.js';
import { native, wasm } from '../engine/engines.js';
import { batchOf, KINDS, randomBatch, randomSentence, tinyNetwork } from './tiny.js';

function load(engine, norm, beam = 1) {
  const parameters = new Parameters(tinyNetwork(norm), 'float32');
  const scoring = traceLoss(parameters.network, parameters.pass(), { labelSmoothing: 0.1 });
  const names = Object.keys(parameters.variables);
  const values = names.map((name) => parameters.variables[name].value);
  const slopes = gradients(scoring.outputs.loss, values, constant(1));
  const backward = { inputs: scoring.inputs, outputs: Object.fromEntries(names.map((name, i) => [name, slopes[i]])) };
  const decoder = new Decoder(parameters, beam);
  const session = engine.load([scoring, backward, ...decoder.programs, ...parameters.transfer.programs]);
  const weights = initialWeights(parameters.network.weights, 3);
  // Gains of 1 and biases of 0 would hide mistakes.
  const random = new Random('noise');
  for (const { data } of Object.values(weights)) data.set(data.map((x) => x + 0.4 * (random.float() - 0.5)));
  const write = (changed) => parameters.transfer.write(session, { ...weights, ...changed });
  write({});
  const score = (batch, output = 'loss') => session.run(scoring, batch)[output].data[0];
  return { weights, write, score, slopes: (batch) => session.run(backward, batch), stepper: decoder.on(session) };
}

for (const norm of KINDS) {
  test(`${norm}: the gradient of every weight matches finite differences`, () => {
    const model = load(native, norm);
    const batch = randomBatch(new Random('batch', 2));
    for (const [name, { shape, data: slope }] of Object.entries(model.slopes(batch))) {
      assert.deepEqual(shape, model.weights[name].shape);
      const random = new Random(name);
      const direction = slope.map(() => (random.below(2) ? 1 : -1) / Math.sqrt(slope.length));
      const lossAt = (step) => {
        model.write({ [name]: { shape, data: model.weights[name].data.map((x, i) => x + step * direction[i]) } });
        return model.score(batch);
      };
      const measured = (lossAt(2e-3) - lossAt(-2e-3)) / 4e-3;
      const derived = slope.reduce((sum, x, i) => sum + x * direction[i], 0);
      assert.ok(Math.abs(measured - derived) < 5e-4 + 0.01 * Math.abs(derived), `${name}: ${measured}, ${derived}`);
    }
  });
}

for (const kind of KINDS)
  test(`${kind}: a sentence's loss does not depend on padding or on its neighbours`, () => {
    const model = load(native, kind);
    const random = new Random('pairs');
    const pairs = Array.from({ length: 6 }, () => [randomSentence(random), randomSentence(random)]);
    const summed = (some) => model.score(batchOf(some)) * some.reduce((count, [, target]) => count + target.length, 0);
    assert.ok(Math.abs(summed(pairs) - pairs.reduce((sum, pair) => sum + summed([pair]), 0)) < 1e-3);
  });

for (const [engine, kind] of [native, wasm].flatMap((one) => [
  [one, 'pre'],
  [one, 'rnn'],
])) {
  test(`${engine.name}, ${kind}: cached, reordered decoding ranks tokens as teacher forcing does`, () => {
    const model = load(engine, kind, 2);
    const random = new Random('sources');
    const sources = [randomSentence(random), randomSentence(random), randomSentence(random)];
    const { stepper } = model;
    stepper.start(sources);
    stepper.advance([4, 5, 6, 7, 8, 9], [0, 0, 1, 1, 2, 2], 2, 1);
    stepper.narrow([0, 2]);
    const { count, tokens, probabilities } = stepper.advance([10, 11, 12, 13], [1, 0, 5, 5], 2, 2);
    const prefixes = [
      [0, 5, 10],
      [0, 4, 11],
      [2, 9, 12],
      [2, 9, 13],
    ];
    for (const [row, [sentence, ...prefix]] of prefixes.entries()) {
      const cost = (k) =>
        3 * model.score(batchOf([[sources[sentence], [...prefix, tokens[row * count + k]]]]), 'crossEntropy');
      const logRatio = Math.log(probabilities[row * count] / probabilities[row * count + 2]);
      assert.ok(Math.abs(logRatio - (cost(2) - cost(0))) < 1e-3);
    }
  });

  test(`${engine.name}, ${kind}: a batch decodes as its sentences do alone, with no special token`, () => {
    const { stepper } = load(engine, kind, 3);
    const random = new Random('many');
    const sources = Array.from({ length: 6 }, () => randomSentence(random));
    const settings = { beam: 3, length_penalty: 1 };
    const together = search(stepper, sources, settings);
    assert.deepEqual(
      together,
      sources.flatMap((source) => search(stepper, [source], settings)),
    );
    assert.ok(together.every((ids) => ids.length > 0 && ids.every((id) => id > END)));
  });
}
