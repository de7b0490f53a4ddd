/** A model's weights: what they are, how they start, and how they move to and from the engine. */
import { assign, input, type Program, type Session, type Tensor, type Values, type Variable } from '../engine/graph.js';
import { add, multiply, range, reshape, where } from '../engine/ops.js';
import { Random } from '../random.js';

export type Weights = Record<string, Values<Float32Array>>;

export interface WeightSpec {
  readonly shape: readonly number[];
  /** Every element starts at this value, or is drawn evenly from minus to plus this bound. */
  readonly start: { readonly value: number } | { readonly bound: number };
  /** Places along the first axis that training leaves as they are. */
  readonly fixed?: readonly number[];
}

/** A weight's gradient, with zeros where the weight is fixed. */
export function learnable(gradient: Tensor, { shape: [rows, ...others], fixed }: WeightSpec): Tensor {
  if (!fixed?.length) return gradient;
  const isFixed = fixed.map((row) => where(range(rows), 'Equal', row)).reduce((a, b) => add(a, b));
  return multiply(gradient, reshape(where(isFixed, 'Equal', 0), [rows, ...others.map(() => 1)]));
}

export function mapValues<A, B>(record: Readonly<Record<string, A>>, map: (a: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function elementsIn(shape: readonly number[]): number {
  return shape.reduce((a, b) => a * b, 1);
}

/** In row-major order, the tensor whose neighbours along each axis lie `strides` apart in `from`. */
export function strided(from: Float32Array, shape: readonly number[], strides: readonly number[]): Weights[string] {
  const isInOrder = strides.every((stride, axis) => stride === elementsIn(shape.slice(axis + 1)));
  if (isInOrder) return { shape, data: from.subarray(0, elementsIn(shape)) };
  const data = new Float32Array(elementsIn(shape));
  let next = 0;
  const copy = (axis: number, start: number): void => {
    const [size, stride] = [shape[axis], strides[axis]];
    if (axis < shape.length - 1) for (let i = 0; i < size; i++) copy(axis + 1, start + i * stride);
    else for (let i = 0; i < size; i++) data[next++] = from[start + i * stride];
  };
  copy(0, 0);
  return { shape, data };
}

/** PyTorch keeps a linear layer's matrix as [to, from], and `linear` takes [from, to]. */
export function transposed({ shape: [rows, columns], data }: Weights[string]): Weights[string] {
  return strided(data, [columns, rows], [1, columns]);
}

export function initialWeights(specs: Readonly<Record<string, WeightSpec>>, seed: number): Weights {
  return mapValues(specs, ({ shape, start }, name) => {
    const data = new Float32Array(elementsIn(shape));
    if ('value' in start) return { shape, data: data.fill(start.value) };
    const random = new Random(seed, 'weights', name);
    for (let i = 0; i < data.length; i++) data[i] = (2 * random.float() - 1) * start.bound;
    return { shape, data };
  });
}

export function meanOf(sets: readonly Weights[]): Weights {
  if (sets.length === 1) return sets[0];
  return mapValues(sets[0], ({ shape, data }, name) => {
    const sums = new Float64Array(data.length);
    for (const { data: values } of sets.map((set) => set[name])) {
      for (let i = 0; i < sums.length; i++) sums[i] += values[i];
    }
    return { shape, data: new Float32Array(sums.map((sum) => sum / sets.length)) };
  });
}

/** The programs that copy a set of variables to and from JavaScript. */
export class Transfer {
  readonly #write: Program;
  readonly #read: Program;

  constructor(variables: Readonly<Record<string, Variable>>, specs: Readonly<Record<string, WeightSpec>>) {
    const inputs = mapValues(variables, (_, name) => input('float32', specs[name].shape.length));
    const updates = Object.entries(variables).map(([name, variable]) => assign(variable, inputs[name]));
    this.#write = { inputs, outputs: {}, updates };
    this.#read = { inputs: {}, outputs: mapValues(variables, (variable) => variable.value) };
  }

  get programs(): Program[] {
    return [this.#write, this.#read];
  }

  write(session: Session, weights: Weights): void {
    session.run(this.#write, weights);
  }

  read(session: Session): Weights {
    return session.run(this.#read, {}) as Weights;
  }
}
