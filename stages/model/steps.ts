/** The traced steps of training. */
import { gradients } from '../engine/gradients.js';
import { assign, input, type Program, type Tensor, Variable } from '../engine/graph.js';
import type { OutputLayer } from '../engine/neural.js';
import { add, multiply, range, reshape, sizeOf, where, zerosLike } from '../engine/ops.js';
import type { Batch } from './batches.js';
import { paddingMask } from './layers.js';
import { computeLoss, type Objective } from './loss.js';
import { type Network, outputLayer, type Pass } from './network.js';
import type { Adam } from './optimizer.js';
import type { Parameters, Weighted } from './parameters.js';
import type { WeightSpec } from './weights.js';

export type ScoringStep = Program<keyof Batch, 'loss' | 'crossEntropy'>;

export function batchInputs(): Record<keyof Batch, Tensor> {
  return {
    source: input('int32', 2),
    previous: input('int32', 2),
    reference: input('int32', 2),
    targeted: input('float32', 2),
  };
}

/** A sampler never draws padding, so the policy whose gradient is taken must give it no probability either. */
function withoutPadding({ embeddings, bias }: OutputLayer): OutputLayer {
  const ban = paddingMask(range(sizeOf(embeddings, 0)));
  return { embeddings, bias: bias ? add(bias, ban) : ban };
}

export function traceLoss(network: Network, pass: Pass, objective: Objective): ScoringStep {
  const inputs = batchInputs();
  const output = outputLayer(network, pass.weight);
  const predictions = {
    states: network.decode(pass, network.encode(pass, inputs.source), inputs.previous),
    output: objective.policy ? withoutPadding(output) : output,
    reference: reshape(inputs.reference, [-1]),
    targeted: inputs.targeted,
    productType: pass.productType,
  };
  return { inputs, outputs: computeLoss(predictions, objective) };
}

/** Traces a loss on one batch. It gives the scalar `loss`, and whatever else a step should. */
export type LossTrace<Input extends string = string> = (pass: Pass) => Program<Input, 'loss'>;

export interface TrainingSteps {
  /**
   * Takes the gradient on a batch, scaled by the batch's `share` of the step. Where nothing follows, it also updates
   * the weights and gives `norm`.
   */
  readonly batch: Program;
  /** For steps of several batches: `before` clears the sum of gradients; `after` updates the weights and gives `norm`. */
  readonly before?: Program<never, never>;
  readonly after?: Program<'pace', string>;
}

/** A weight's gradient, with zeros where the weight is fixed. */
function learnable(gradient: Tensor, { shape: [rows, ...others], fixed }: WeightSpec): Tensor {
  if (!fixed?.length) return gradient;
  const isFixed = fixed.map((row) => where(range(rows), 'Equal', row)).reduce((a, b) => add(a, b));
  return multiply(gradient, reshape(where(isFixed, 'Equal', 0), [rows, ...others.map(() => 1)]));
}

export function traceTraining(
  parameters: Parameters<Weighted>,
  adam: Adam,
  trace: LossTrace,
  { dropout, accumulate = 1 }: { readonly dropout: number; readonly accumulate?: number },
): TrainingSteps {
  const [seed, share, pace] = [input('int32', 1), input('float32', 0), input('float32', 1)];
  const scoring = trace(parameters.trainingPass(dropout, seed));
  const { outputs } = scoring;
  const inputs = { ...scoring.inputs, seed, share, pace };
  const weights = Object.values(parameters.variables).map(({ value }) => value);
  const specs = Object.values(parameters.network.weights);
  const slopes = gradients(outputs.loss, weights, share).map((slope, i) => learnable(slope, specs[i]));
  if (accumulate === 1) {
    const { updates, norm } = adam.descend(slopes, pace);
    return { batch: { inputs, outputs: { ...outputs, norm }, updates } };
  }
  const sums = weights.map(() => new Variable());
  const { updates, norm } = adam.descend(
    sums.map(({ value }) => value),
    pace,
  );
  return {
    before: { inputs: {}, outputs: {}, updates: sums.map((sum, i) => assign(sum, zerosLike(weights[i]))) },
    batch: { inputs, outputs, updates: sums.map((sum, i) => assign(sum, add(sum.value, slopes[i]))) },
    after: { inputs: { pace }, outputs: { norm }, updates },
  };
}
