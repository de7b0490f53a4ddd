/** One step of REINFORCE (Williams, 1992): draw a translation of each source, and follow reward x its log-probability. */
import { Random } from '../random.js';
import { batchOf } from './batches.js';
import type { Learner } from './learner.js';
import { search } from './search.js';
import { END } from './vocabulary.js';

export interface ReinforceSettings {
  /** The most tokens in a sample. */
  readonly limit: number;
  readonly learning_rate: number;
  readonly seed: number;
}

/** The learner must have a `policy` objective. Returns the samples, each with its END unless it was cut off. */
export function reinforce(
  learner: Learner,
  sources: readonly ArrayLike<number>[],
  reward: (sample: readonly number[], sentence: number) => number,
  step: number,
  { limit, learning_rate, seed }: ReinforceSettings,
): number[][] {
  const randoms = sources.map((_, sentence) => new Random(seed, 'sample', step, sentence));
  const drawn = search(learner.sampler(randoms), sources, { beam: 1, length_penalty: 0, limit });
  const samples = drawn.map((ids) => (ids.length < limit ? [...ids, END] : ids));
  const batch = batchOf(sources, samples);
  const [, length] = batch.targeted.shape;
  for (const [i, sample] of samples.entries())
    batch.targeted.data.fill(reward(sample, i), i * length, (i + 1) * length);
  learner.train([batch], step, learning_rate);
  return samples;
}
