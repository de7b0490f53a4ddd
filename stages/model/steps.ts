/** The traced steps of training. */
import { gradients } from '../engine/gradients.js';
import { assign, input, type Program, type Tensor, Variable } from '../engine/graph.js';
import { add, reshape, zerosLike } from '../engine/ops.js';
import type { Batch } from './batches.js';
import { computeLoss, type Objective } from './loss.js';
import { type Network, outputLayer, type Pass } from './network.js';
import type { Adam } from './optimizer.js';
import type { Parameters } from './parameters.js';

export type ScoringStep = Program<keyof Batch, 'loss' | 'crossEntropy'>;

export function traceLoss(network: Network, pass: Pass, objective: Objective): ScoringStep {
  const inputs: Record<keyof Batch, Tensor> = {
    source: input('int32', 2),
    previous: input('int32', 2),
    reference: input('int32', 2),
    targeted: input('float32', 2),
  };
  const predictions = {
    states: network.decode(pass, network.encode(pass, inputs.source), inputs.previous),
    output: outputLayer(network, pass.weight),
    reference: reshape(inputs.reference, [-1]),
    targeted: inputs.targeted,
    productType: pass.productType,
  };
  return { inputs, outputs: computeLoss(predictions, objective) };
}

/** Takes the gradient on a batch, scaled by the batch's `share` of the step's tokens. */
type GradientStep = Program<keyof Batch | 'seed' | 'share' | 'pace', string>;

export interface TrainingSteps {
  /** Gives `loss`. Where nothing follows, it also updates the weights and gives `norm`. */
  readonly batch: GradientStep;
  /** For steps of several batches: `before` clears the sum of gradients; `after` updates the weights and gives `norm`. */
  readonly before?: Program<never, never>;
  readonly after?: Program<'pace', string>;
}

export function traceTraining(
  parameters: Parameters,
  adam: Adam,
  objective: Objective,
  settings: { readonly dropout: number; readonly accumulate: number },
): TrainingSteps {
  const [seed, share, pace] = [input('int32', 1), input('float32', 0), input('float32', 1)];
  const scoring = traceLoss(parameters.network, parameters.trainingPass(settings.dropout, seed), objective);
  const { loss } = scoring.outputs;
  const inputs = { ...scoring.inputs, seed, share, pace };
  const weights = Object.values(parameters.variables).map(({ value }) => value);
  const slopes = gradients(loss, weights, share);
  if (settings.accumulate === 1) {
    const { updates, norm } = adam.descend(slopes, pace);
    return { batch: { inputs, outputs: { loss, norm }, updates } };
  }
  const sums = weights.map(() => new Variable());
  const { updates, norm } = adam.descend(
    sums.map(({ value }) => value),
    pace,
  );
  return {
    before: { inputs: {}, outputs: {}, updates: sums.map((sum, i) => assign(sum, zerosLike(weights[i]))) },
    batch: { inputs, outputs: { loss }, updates: sums.map((sum, i) => assign(sum, add(sum.value, slopes[i]))) },
    after: { inputs: { pace }, outputs: { norm }, updates },
  };
}
