/** A model's weights: what they are, and how they start. */
import type { Values } from '../engine/graph.js';
import { Random } from '../random.js';

export type Weights = Record<string, Values<Float32Array>>;

export interface WeightSpec {
  readonly shape: readonly number[];
  /** Every element starts at this value, or is drawn evenly from minus to plus this bound. */
  readonly start: { readonly value: number } | { readonly bound: number };
  /** Places along the first axis that training leaves as they are. */
  readonly fixed?: readonly number[];
}

export function mapValues<A, B>(record: Readonly<Record<string, A>>, map: (a: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function elementsIn(shape: readonly number[]): number {
  return shape.reduce((a, b) => a * b, 1);
}

export function countWeights(weights: Weights): number {
  return Object.values(weights).reduce((count, { data }) => count + data.length, 0);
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
