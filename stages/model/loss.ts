/** Training losses. Equation numbers are those of the slides of Jwalapuram, Joty and Shen (2020). */
import type { DType, Tensor } from '../engine/graph.js';
import { type OutputLayer, projectedCrossEntropy } from '../engine/neural.js';
import {
  add,
  apply,
  cast,
  gather,
  integer,
  maximum,
  multiply,
  relu,
  reshape,
  sizeOf,
  softplus,
  subtract,
  sum,
  topK,
  total,
  where,
} from '../engine/ops.js';
import { PAD } from './vocabulary.js';

export interface Discriminative {
  readonly loss: 'max-margin' | 'log-likelihood';
  /** The generative loss's share. */
  readonly lambda: number;
  readonly margin: number;
  readonly temperature: number;
  /** Whether the negative is the best token other than the reference, rather than the best token. */
  readonly exclude_reference: boolean;
  /**
   * What the sum over targeted tokens is divided by. `mean`: all target tokens, the n of the equations. `targeted`: the
   * targeted ones. `sum`: both, as in the authors' code, which adds the generative loss up and divides the whole by n.
   */
  readonly weighting: 'mean' | 'targeted' | 'sum';
}

export interface Objective {
  readonly labelSmoothing: number;
  readonly discriminative?: Discriminative;
  /** REINFORCE: the references are the model's own samples, and `targeted` weighs each token's cross-entropy. */
  readonly policy?: true;
}

/** A batch at the output layer, one row per target position. */
export interface Predictions {
  /** [rows, width] */
  readonly states: Tensor;
  readonly output: OutputLayer;
  /** [rows] ids, with padding. */
  readonly reference: Tensor;
  /** [rows]: 1 where the discriminative loss applies. */
  readonly targeted: Tensor;
  readonly productType: DType;
}

/** The mean of `values` ([rows, 1]) where `mask` is 1; 0 if it is nowhere. */
export function meanOver(mask: Tensor, values: Tensor): Tensor {
  return multiply(total(multiply(values, mask)), apply('Reciprocal', maximum(total(mask), 1)));
}

/** [rows, 1]: 1 at each token of `reference`, and 0 at its padding. */
export function realTokens(reference: Tensor): Tensor {
  return reshape(where(integer(PAD), 'Less', reference), [-1, 1]);
}

/** The token that each row's reference competes with. */
function negatives(logits: Tensor, reference: Tensor, excludeReference: boolean): Tensor {
  const { indices } = topK(logits, excludeReference ? 2 : 1);
  const best = gather(indices, integer(0), 1);
  if (!excludeReference) return best;
  const toSecond = subtract(gather(indices, integer(1), 1), best);
  return add(best, multiply(where(best, 'Equal', reference, 'int32'), toSecond));
}

/** `loss` is what training minimizes; `crossEntropy` is equation 2, with no smoothing.  */
export function computeLoss(predictions: Predictions, objective: Objective): { loss: Tensor; crossEntropy: Tensor } {
  const { states, output, reference } = predictions;
  const { embeddings, bias } = output;
  const real = realTokens(reference);
  const projected = projectedCrossEntropy(states, output, reference, predictions.productType);
  const crossEntropy = meanOver(real, projected.crossEntropy);
  const targeted = multiply(real, reshape(predictions.targeted, [-1, 1]));
  if (objective.policy) return { loss: total(multiply(projected.crossEntropy, targeted)), crossEntropy };

  // Single logits are taken again as dot products, so that their gradients never touch [rows, vocabulary].
  const logitOf = (tokens: Tensor): Tensor => {
    const product = sum(multiply(states, gather(embeddings, tokens)), 1);
    return bias ? add(product, reshape(gather(bias, tokens), [-1, 1])) : product;
  };
  const positive = logitOf(reference);

  let generative = crossEntropy;
  if (objective.labelSmoothing > 0) {
    // Smoothing by e gives (1 - e)(Z - positive) + e(Z - mean logit), where Z is the log of the normalizer.
    const meanState = multiply(sum(multiply(states, real), 0), apply('Reciprocal', total(real)));
    const products = total(multiply(meanState, sum(embeddings, 0)));
    const share = apply('Reciprocal', cast(sizeOf(embeddings, 0), 'float32'));
    const meanLogit = multiply(bias ? add(products, total(bias)) : products, share);
    generative = add(crossEntropy, multiply(subtract(meanOver(real, positive), meanLogit), objective.labelSmoothing));
  }
  if (!objective.discriminative) return { loss: generative, crossEntropy };

  const { loss, lambda, margin, temperature, exclude_reference, weighting } = objective.discriminative;
  const gap = subtract(logitOf(negatives(projected.logits, reference, exclude_reference)), positive);
  // Equations 4 and 3.
  const perToken = loss === 'max-margin' ? relu(add(gap, margin)) : softplus(multiply(gap, 1 / temperature));
  let discriminative =
    weighting === 'mean' ? meanOver(real, multiply(perToken, targeted)) : meanOver(targeted, perToken);
  if (weighting === 'sum') discriminative = multiply(discriminative, apply('Reciprocal', total(real)));
  // Equation 5.
  return { loss: add(multiply(generative, lambda), multiply(discriminative, 1 - lambda)), crossEntropy };
}
