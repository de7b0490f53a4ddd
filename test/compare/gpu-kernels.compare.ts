import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execa } from 'execa';
import { encoderWeights, fillerWeights, labelWeights, poolerWeights } from '../../stages/classifier/bert.js';
import { traceTask } from '../../stages/classifier/fit.js';
import { input } from '../../stages/engine/graph.js';
import { TENSORFLOW_VERSION } from '../../stages/engine/install.js';
import { swish } from '../../stages/engine/neural.js';
import { cast } from '../../stages/engine/ops.js';
import { SavedModel } from '../../stages/engine/saved-model.js';
import { Decoder } from '../../stages/model/decoder.js';
import { networkOf } from '../../stages/model/folder.js';
import { Learner } from '../../stages/model/learner.js';
import { Parameters } from '../../stages/model/parameters.js';
import { Trainer } from '../../stages/model/trainer.js';
import { script } from '../peers/toolkits.js';

const architectures = [
  { name: 'transformer', vocabulary: 5000, layers: 1, width: 8, heads: 2, feed_forward: 8, norm: 'pre' },
  { name: 'rnn', vocabulary: 5000, embedding: 8, width: 8 },
];
const hybrid = { lambda: 0.5, margin: 0.3, temperature: 1, exclude_reference: true, weighting: 'sum' };
const objectives = [
  { labelSmoothing: 0.1, discriminative: { ...hybrid, loss: 'max-margin' } },
  { labelSmoothing: 0.1, discriminative: { ...hybrid, loss: 'log-likelihood' } },
  { labelSmoothing: 0, policy: true },
];
const bert = { vocabulary: 50, positions: 8, layers: 1, width: 8, heads: 2, feed_forward: 8, epsilon: 1e-12 };
const bertHeads = [
  [fillerWeights(bert), (network, ids, places) => network.fill(ids, places)],
  [{ ...poolerWeights(bert), ...labelWeights(bert, 3) }, (network, ids) => network.label(ids)],
];

test("every op that we emit has a kernel in TensorFlow's CUDA build", async () => {
  const graphs = [];
  const engine = { load: (programs) => void graphs.push(new SavedModel(programs, 'gpu').text) };
  const settings = { adam_beta1: 0.9, adam_beta2: 0.98, clip_norm: 1, dropout: 0.1, accumulate: 2, seed: 1 };
  for (const network of architectures.map(networkOf)) {
    for (const productType of ['float32', 'bfloat16']) {
      for (const objective of objectives) new Learner({ engine, productType }, network, objective, settings);
      engine.load(new Decoder(new Parameters(network, productType), 5).programs);
    }
  }
  for (const productType of ['float32', 'bfloat16']) {
    for (const [weights, head] of bertHeads) {
      const parameters = new Parameters({ weights: { ...encoderWeights(bert), ...weights } }, productType);
      new Trainer(engine, parameters, { trace: (pass) => traceTask({ head }, bert, pass) }, settings);
    }
    const x = input('float32', 2);
    engine.load([{ inputs: { x }, outputs: { y: swish(cast(x, productType)) } }]);
  }
  const [program, ...args] = await script('gpu_kernels.py', [`tensorflow==${TENSORFLOW_VERSION}`]);
  const found = JSON.parse((await execa(program, args, { input: JSON.stringify(graphs) })).stdout);
  assert.equal(found['MatMul T=bfloat16'], true);
  assert.deepEqual(
    Object.keys(found).filter((op) => !found[op]),
    [],
  );
});
