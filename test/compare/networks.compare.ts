import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execa } from 'execa';
import { gradients } from '../../stages/engine/gradients.js';
import { constant } from '../../stages/engine/graph.js';
import { networkOf } from '../../stages/model/folder.js';
import { Learner } from '../../stages/model/learner.js';
import { Parameters } from '../../stages/model/parameters.js';
import { traceLoss } from '../../stages/model/steps.js';
import { untrained } from '../../stages/model/trainer.js';
import { initialWeights, mapValues } from '../../stages/model/weights.js';
import { Random } from '../../stages/random.js';
import { PYTORCH, script } from '../peers/toolkits.js';
import { greatestGap, native } from '../stages/engine/engines.js';
import { randomBatch, VOCABULARY } from '../stages/model/tiny.js';

const transformer = { name: 'transformer', vocabulary: VOCABULARY, layers: 2, width: 12, heads: 3, feed_forward: 20 };
const architectures = [
  { ...transformer, norm: 'pre' },
  { ...transformer, norm: 'post' },
  { name: 'rnn', vocabulary: VOCABULARY, embedding: 6, width: 8 },
];
const objective = { labelSmoothing: 0.1 };

function ourGradients(network, weights, batch) {
  const parameters = new Parameters(network, 'float32');
  const { inputs, outputs } = traceLoss(network, parameters.pass(), objective);
  const slopes = mapValues(parameters.variables, ({ value }) => gradients(outputs.loss, [value], constant(1))[0]);
  const program = { inputs, outputs: slopes };
  const session = native.load([program, ...parameters.transfer.programs]);
  parameters.transfer.write(session, weights);
  return session.run(program, batch);
}

for (const architecture of architectures) {
  test(`${architecture.name} ${architecture.norm ?? ''}: losses, gradients and Adam's steps are PyTorch's`, async () => {
    const network = networkOf(architecture);
    const random = new Random('compare');
    const weights = initialWeights(network.weights, 1);
    for (const { data } of Object.values(weights)) data.set(data.map((x) => x + random.float() - 0.5));
    const batches = Array.from({ length: 6 }, () => randomBatch(random));
    const [program, ...args] = await script('train_steps.py', PYTORCH);
    const task = { architecture, weights, batches, rate: 0.01, clip: 0.3 };
    const input = JSON.stringify(task, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value));
    const expected = JSON.parse((await execa(program, args, { input })).stdout);

    for (const [name, { data }] of Object.entries(ourGradients(network, weights, batches[0]))) {
      const size = Math.max(...expected.gradients[name].map(Math.abs));
      assert.ok(greatestGap(data, expected.gradients[name]) < 1e-7 + 1e-4 * size, name);
    }
    const settings = { adam_beta1: 0.9, adam_beta2: 0.98, clip_norm: 0.3, dropout: 0, accumulate: 1, seed: 1 };
    const learner = new Learner({ engine: native, productType: 'float32' }, network, objective, settings);
    learner.restore(untrained(weights));
    const steps = batches.map((batch, i) => learner.train([batch], i + 1, 0.01));
    assert.ok(
      greatestGap(
        steps.map(({ loss }) => loss),
        expected.losses,
      ) < 1e-4,
    );
    assert.ok(
      greatestGap(
        steps.map(({ norm }) => norm),
        expected.norms,
      ) < 1e-3,
    );
  });
}
