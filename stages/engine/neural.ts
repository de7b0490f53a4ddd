/** Larger operations whose hand-written gradients take far fewer passes over memory than those of their parts. */
import { withGradient } from './gradients.js';
import { type DType, record, type Tensor } from './graph.js';
import {
  add,
  addBias,
  apply,
  cast,
  columnSums,
  integer,
  matMul,
  maximum,
  multiply,
  places,
  reshape,
  shapeOf,
  sigmoid,
  subtract,
  sum,
  where,
} from './ops.js';

function rowMeans(x: Tensor): Tensor {
  return record('Mean', [x, integer(1)], { T: x.dtype, keep_dims: true });
}

/** Over the last axis. */
export function softmax(x: Tensor): Tensor {
  const y = record('Softmax', [x]);
  return withGradient(y, [x], (dy) => [() => multiply(subtract(dy, sum(multiply(dy, y), -1)), y)]);
}

/** x times the normal distribution function of x (Hendrycks and Gimpel, 2016), exactly and not by way of tanh. */
export function gelu(x: Tensor): Tensor {
  // In bfloat16, 1 + erf would lose all its digits below x = -3.
  const wide = cast(x, 'float32');
  const share = add(multiply(apply('Erf', multiply(wide, Math.SQRT1_2)), 0.5), 0.5);
  return withGradient(cast(multiply(wide, share), x.dtype), [x], (dy) => [
    () => {
      const density = multiply(apply('Exp', multiply(multiply(wide, wide), -0.5)), 1 / Math.sqrt(2 * Math.PI));
      return multiply(dy, cast(add(multiply(density, wide), share), x.dtype));
    },
  ]);
}

/** x times its sigmoid, also called SiLU. */
export function swish(x: Tensor): Tensor {
  return multiply(x, sigmoid(x));
}

/** x: [n, width]; gain, bias: [width] */
export function layerNorm(x: Tensor, gain: Tensor, bias: Tensor, epsilon: number): Tensor {
  const centred = subtract(x, rowMeans(x));
  const scale = apply('Rsqrt', add(rowMeans(multiply(centred, centred)), epsilon));
  const normal = multiply(centred, scale);
  const scaled = withGradient(multiply(normal, gain), [x, gain], (dy) => [
    () => {
      const dNormal = multiply(dy, gain);
      const along = multiply(normal, rowMeans(multiply(dNormal, normal)));
      return multiply(subtract(subtract(dNormal, rowMeans(dNormal)), along), scale);
    },
    () => columnSums(multiply(dy, normal)),
  ]);
  return addBias(scaled, bias);
}

/** x: [n, an even width]. `seed` is two integers, which alone decide what is dropped. */
export function dropout(x: Tensor, rate: number, seed: Tensor): Tensor {
  // Drawing is the slow part, so each 32-bit draw serves two elements.
  const half = record('FloorDiv', [shapeOf(x), integer([1, 2])]);
  const draws = record('StatelessRandomUniformFullInt', [half, seed], { dtype: 'int32', T: 'int32', Tseed: 'int32' });
  const noise = reshape(record('Bitcast', [draws], { T: 'int32', type: 'int16' }, 'int16'), shapeOf(x));
  const kept = Math.min(Math.ceil((1 - rate) * 2 ** 16), 2 ** 16 - 1);
  return multiply(x, multiply(where(noise, 'Less', kept - 2 ** 15, x.dtype), 2 ** 16 / kept));
}

/** The layer that turns states into logits: states x embeddings' + bias. */
export interface OutputLayer {
  /** [vocabulary, width] */
  readonly embeddings: Tensor;
  /** [vocabulary] */
  readonly bias?: Tensor;
}

/** Near the least float32. It caps a token's cross-entropy at 85, and leaves the gradient exact. */
const LEAST_PROBABILITY = 1e-37;

/**
 * The logits of `states` ([n, width]), and each row's cross-entropy ([n, 1]) against `labels` ([n]). Only the
 * cross-entropy carries a gradient. TensorFlow's own op for this takes nine times as long as its softmax.
 */
export function projectedCrossEntropy(
  states: Tensor,
  { embeddings, bias }: OutputLayer,
  labels: Tensor,
  productType: DType,
): { logits: Tensor; crossEntropy: Tensor } {
  const low = (x: Tensor): Tensor => cast(x, productType);
  const products = matMul(low(states), low(embeddings), { transposeB: true });
  const logits = cast(bias ? addBias(products, low(bias)) : products, 'float32');
  const probabilities = softmax(logits);
  const at = places(labels);
  const likelihoods = record('GatherNd', [probabilities, at], { Tparams: 'float32', Tindices: 'int32' });
  const losses = multiply(apply('Log', maximum(likelihoods, LEAST_PROBABILITY)), -1);
  const errors = [probabilities, at, add(likelihoods, -1)];
  const dLogits = low(record('TensorScatterUpdate', errors, { T: 'float32', Tindices: 'int32' }));
  // Each row's weight goes on the narrow side of a product, which saves a pass over [n, vocabulary].
  const crossEntropy = withGradient(reshape(losses, [-1, 1]), [states, embeddings, ...(bias ? [bias] : [])], (dy) => [
    () => multiply(cast(matMul(dLogits, low(embeddings)), 'float32'), dy),
    () => cast(matMul(dLogits, low(multiply(states, dy)), { transposeA: true }), 'float32'),
    () => reshape(cast(matMul(reshape(low(dy), [1, -1]), dLogits), 'float32'), [-1]),
  ]);
  return { logits, crossEntropy };
}
