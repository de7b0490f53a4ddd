/** The critic: the actor's encoder and decoder, with one number in place of the vocabulary. */
import type { Backend, Tensor } from '../engine/graph.js';
import { addBias, cast, matMul, multiply, reshape, subtract } from '../engine/ops.js';
import { type Batch, tokensOf } from '../model/batches.js';
import { meanOver, realTokens } from '../model/loss.js';
import type { Network, Pass } from '../model/network.js';
import { Parameters } from '../model/parameters.js';
import { batchInputs, type LossTrace } from '../model/steps.js';
import { Trainer, type TrainerSettings } from '../model/trainer.js';
import type { WeightSpec } from '../model/weights.js';

function statesOf(network: Network, pass: Pass, { source, previous }: Record<keyof Batch, Tensor>): Tensor {
  return network.decode(pass, network.encode(pass, source), previous);
}

/** Of the actor's weights, those that its states depend on: an output layer may or may not share the embeddings. */
export function criticWeights(network: Network): Record<string, WeightSpec> {
  const specs: Record<string, WeightSpec> = {};
  const pass = new Parameters(network, 'float32').pass();
  const weight = (name: string): Tensor => {
    specs[name] = network.weights[name];
    return pass.weight(name);
  };
  statesOf(network, { ...pass, weight, productWeight: weight }, batchInputs());
  const [, width] = network.weights[network.output.embeddings].shape;
  const start = { bound: 0.1 };
  return { ...specs, 'value.weight': { shape: [width, 1], start }, 'value.bias': { shape: [1], start } };
}

/**
 * Learns from batches whose `targeted` holds rewards, by equation 1. A step also gives `values`: at each token, the
 * reward that the critic expected from the tokens before it.
 */
export class Critic extends Trainer<Batch> {
  constructor({ engine, productType }: Backend, network: Network, settings: TrainerSettings) {
    const trace: LossTrace<keyof Batch> = (pass) => {
      const inputs = batchInputs();
      const states = cast(statesOf(network, pass, inputs), 'float32');
      const values = addBias(matMul(states, pass.weight('value.weight')), pass.weight('value.bias'));
      const errors = subtract(values, reshape(inputs.targeted, [-1, 1]));
      const outputs = { loss: meanOver(realTokens(inputs.reference), multiply(errors, errors)), values };
      return { inputs, outputs };
    };
    super(
      engine,
      new Parameters({ weights: criticWeights(network) }, productType),
      { trace, sizeOf: tokensOf },
      settings,
    );
  }
}
