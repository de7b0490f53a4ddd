/** Groups sentences of like length into batches of about equal size in tokens. */
import type { Values } from '../engine/graph.js';
import type { Random } from '../random.js';
import { padded, type Sentences } from './sentences.js';
import { END, PAD, START } from './vocabulary.js';

/** Every sentence ends with END. */
export interface Pairs {
  readonly source: Sentences;
  readonly target: Sentences;
  /** The rows of each phase. An epoch takes the phases in order, and shuffles within each. */
  readonly phases: readonly (readonly number[])[];
}

/** `source` is [sentences, its length]; the others are [sentences, the target's length]. */
export interface Batch {
  readonly source: Values<Int32Array>;
  /** The decoder's input: START, then the reference without its END. */
  readonly previous: Values<Int32Array>;
  readonly reference: Values<Int32Array>;
  /** 1 at the tokens to which a discriminative loss applies; under a `policy` objective, each token's reward. */
  readonly targeted: Values<Float32Array>;
}

/** Sets `marks[i]` to 1 for each targeted token of a reference. */
export type Marker = (reference: ArrayLike<number>, marks: Float32Array) => void;

/**
 * Cuts rows, in order of rising length, so that no batch with its padding passes `tokens`, unless one row does, and
 * none has more than `most` rows.
 */
function cutByTokens(
  rows: readonly number[],
  lengthOf: (row: number) => number,
  tokens: number,
  most = Infinity,
): number[][] {
  const batches: number[][] = [];
  for (const row of rows) {
    const last = batches.at(-1);
    if (last && last.length < most && (last.length + 1) * lengthOf(row) <= tokens) last.push(row);
    else batches.push([row]);
  }
  return batches;
}

/** The rows that have these lengths, shortest first, in batches of at most `tokens`. */
export function batchesByLength(lengths: readonly number[], tokens: number): number[][] {
  const sorted = [...lengths.keys()].sort((a, b) => lengths[a] - lengths[b]);
  return cutByTokens(sorted, (row) => lengths[row], tokens);
}

/** The rows of each batch of one epoch. The number of batches does not depend on `random`. */
export function planEpoch(
  { source, target, phases }: Pairs,
  tokens: number,
  random: Random,
  most?: number,
): number[][] {
  const longer = (row: number): number => Math.max(source.lengthOf(row), target.lengthOf(row));
  const skew = (row: number): number => source.lengthOf(row) - target.lengthOf(row);
  return phases.flatMap((rows) => {
    const sorted = random.shuffle([...rows]).sort((a, b) => longer(a) - longer(b) || skew(a) - skew(b));
    return random.shuffle(cutByTokens(sorted, longer, tokens, most));
  });
}

export function makeBatch(pairs: Pairs, rows: readonly number[], mark?: Marker): Batch {
  return batchOf(
    rows.map((row) => pairs.source.at(row)),
    rows.map((row) => pairs.target.at(row)),
    mark,
  );
}

export function batchOf(
  sources: readonly ArrayLike<number>[],
  targets: readonly ArrayLike<number>[],
  mark?: Marker,
): Batch {
  const reference = padded(targets);
  const { shape, data } = reference;
  const previous = data.map((_, i) => (i % shape[1] === 0 ? START : data[i - 1] === END ? PAD : data[i - 1]));
  const targeted = new Float32Array(data.length).fill(mark ? 0 : 1);
  for (const [i, ids] of targets.entries()) mark?.(ids, targeted.subarray(i * shape[1]));
  return {
    source: padded(sources),
    previous: { shape, data: previous },
    reference,
    targeted: { shape, data: targeted },
  };
}

/** The batch's target tokens, without padding. */
export function tokensOf({ reference }: Batch): number {
  return reference.data.reduce((count, id) => count + Number(id !== PAD), 0);
}
