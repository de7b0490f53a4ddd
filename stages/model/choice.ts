/** Picks tokens from probabilities, [rows, size], on the engine. */
import type { Tensor } from '../engine/graph.js';
import {
  add,
  cast,
  gather,
  greatest,
  integer,
  multiply,
  padRows,
  pick,
  range,
  reshape,
  runningSums,
  sum,
  topK,
  where,
} from '../engine/ops.js';

/** Both are [rows, count], best first. */
export type Choice = Readonly<Record<'probabilities' | 'tokens', Tensor>>;

const GROUP = 64;

/**
 * TensorFlow's top-k takes twenty times as long as its maximum. So it only sees the groups of tokens with the greatest
 * maxima, which must hold the likeliest tokens.
 */
export function likeliestTokens(probabilities: Tensor, size: number, count: number): Choice {
  const groups = Math.ceil(size / GROUP);
  if (groups <= 4 * count) {
    const { values, indices } = topK(probabilities, Math.min(count, size));
    return { probabilities: values, tokens: indices };
  }
  const grouped = reshape(padRows(probabilities, groups * GROUP - size), [-1, groups, GROUP]);
  const best = topK(greatest(grouped, 2), count).indices;
  const ids = reshape(add(multiply(reshape(best, [-1, 1]), GROUP), range(GROUP)), [-1, count * GROUP]);
  const { values, indices } = topK(reshape(pick(grouped, best), [-1, count * GROUP]), count);
  return { probabilities: values, tokens: pick(ids, indices) };
}

/** draws: [rows, 1], uniform in (0, 1]. */
export function drawToken(probabilities: Tensor, size: number, draws: Tensor): Choice {
  const sums = runningSums(probabilities);
  const targets = multiply(draws, gather(sums, integer([size - 1]), 1));
  const tokens = cast(sum(where(sums, 'Less', targets), 1), 'int32');
  return { probabilities: pick(probabilities, tokens), tokens };
}
