/** The layers of Vaswani et al. (2017), "Attention Is All You Need". Activations are [rows, width]. */
import { constant, type Tensor } from '../engine/graph.js';
import { gelu, layerNorm, softmax, swish } from '../engine/neural.js';
import type { Size } from '../engine/ops.js';
import {
  add,
  addBias,
  apply,
  batchMatMul,
  cast,
  concat,
  matMul,
  multiply,
  relu,
  reshape,
  transpose,
  where,
} from '../engine/ops.js';
import type { Pass } from './network.js';
import { PAD } from './vocabulary.js';
import type { WeightSpec } from './weights.js';

type Specs = Record<string, WeightSpec>;

/** Added to a score, it leaves that choice no probability. */
export const NEVER = -1e9;

/** To add to attention's scores: NEVER at padding, and 0 elsewhere. */
export function paddingMask(ids: Tensor): Tensor {
  return multiply(where(ids, 'Equal', PAD), NEVER);
}

/** Glorot's uniform start, scaled by `gain`. */
export function linearWeights(name: string, from: number, to: number, gain = 1): Specs {
  return {
    [`${name}.weight`]: { shape: [from, to], start: { bound: gain * Math.sqrt(6 / (from + to)) } },
    [`${name}.bias`]: { shape: [to], start: { value: 0 } },
  };
}

/** The result is in the pass's product type. */
export function linear(pass: Pass, name: string, x: Tensor): Tensor {
  const product = matMul(cast(x, pass.productType), pass.productWeight(`${name}.weight`));
  return addBias(product, pass.productWeight(`${name}.bias`));
}

export function normWeights(name: string, width: number): Specs {
  return {
    [`${name}.weight`]: { shape: [width], start: { value: 1 } },
    [`${name}.bias`]: { shape: [width], start: { value: 0 } },
  };
}

export function norm(pass: Pass, name: string, x: Tensor, epsilon = 1e-5): Tensor {
  return layerNorm(x, pass.weight(`${name}.weight`), pass.weight(`${name}.bias`), epsilon);
}

export function feedForwardWeights(name: string, width: number, inner: number): Specs {
  return { ...linearWeights(`${name}.in`, width, inner), ...linearWeights(`${name}.out`, inner, width) };
}

const ACTIVATIONS = { relu, gelu, swish };

export type Activation = keyof typeof ACTIVATIONS;

/** Equation 2. */
export function feedForward(pass: Pass, name: string, x: Tensor, activation: Activation = 'relu'): Tensor {
  return linear(pass, `${name}.out`, ACTIVATIONS[activation](linear(pass, `${name}.in`, x)));
}

/** Section 3.5, with the sines in the first half and the cosines in the second. [length] -> [length, width] */
export function positionSignal(positions: Tensor, width: number): Tensor {
  const frequencies = Array.from({ length: width / 2 }, (_, k) => 10000 ** ((-2 * k) / width));
  const angles = multiply(reshape(cast(positions, 'float32'), [-1, 1]), constant(frequencies));
  return concat([apply('Sin', angles), apply('Cos', angles)], 1);
}

export function attentionWeights(name: string, width: number): Specs {
  const inputs = ['query', 'key', 'value'].map((part) => linearWeights(`${name}.${part}`, width, width, Math.SQRT1_2));
  return Object.assign({}, ...inputs, linearWeights(`${name}.out`, width, width));
}

/** One multi-head attention block, over rows that form `groups` equal runs which do not see each other. */
export class Attention {
  constructor(
    private readonly pass: Pass,
    private readonly name: string,
    private readonly shape: { readonly width: number; readonly heads: number },
  ) {}

  /** [groups * length, width] -> [groups, heads, length, width / heads] */
  #project(part: string, x: Tensor, groups: Size): Tensor {
    const { width, heads } = this.shape;
    const projected = linear(this.pass, `${this.name}.${part}`, x);
    return transpose(reshape(projected, [groups, -1, heads, width / heads]), [0, 2, 1, 3]);
  }

  keysAndValues(x: Tensor, groups: Size): Tensor[] {
    return [this.#project('key', x, groups), this.#project('value', x, groups)];
  }

  /** Equation 1. `mask` is added to the scores, [groups, heads, queries, keys]. */
  attend(x: Tensor, groups: Size, [keys, values]: readonly Tensor[], mask?: Tensor): Tensor {
    const { width, heads } = this.shape;
    const products = batchMatMul(this.#project('query', x, groups), keys, { transposeB: true });
    const scores = multiply(cast(products, 'float32'), (width / heads) ** -0.5);
    const shares = cast(softmax(mask ? add(scores, mask) : scores), this.pass.productType);
    const mixed = reshape(transpose(batchMatMul(shares, values), [0, 2, 1, 3]), [-1, width]);
    return linear(this.pass, `${this.name}.out`, mixed);
  }
}
