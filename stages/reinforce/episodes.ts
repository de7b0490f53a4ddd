/** A model translates, and its translations are judged. */
import { type Batch, batchOf, type Pairs, planEpoch } from '../model/batches.js';
import { lengthLimit, type Stepper, search } from '../model/search.js';
import { END } from '../model/vocabulary.js';
import { Random } from '../random.js';
import type { Judge } from './rewards.js';

export interface Episode {
  readonly source: ArrayLike<number>;
  /** With its END, unless it was cut off. */
  readonly sample: number[];
  readonly reward: number;
}

export interface Player {
  readonly pairs: Pairs;
  readonly judge: Judge;
  /** A sampler takes one source of numbers for each sentence; greedy search has no use for them. */
  stepper(randoms: readonly Random[]): Stepper;
  /** The most tokens in a sample. Default: as in translation. */
  readonly limit?: number;
}

/** Pieces in a batch that is only judged. */
const BATCH_TOKENS = 6000;

/** One episode for each row: the first of its best among `tries`. `stream` names the random numbers. */
export async function play(
  player: Player,
  rows: readonly number[],
  stream: readonly number[],
  tries = 1,
): Promise<Episode[]> {
  const { pairs, limit } = player;
  const repeated = rows.flatMap((row): number[] => Array(tries).fill(row));
  const sources = repeated.map((row) => pairs.source.at(row));
  const randoms = repeated.map((row, i) => new Random('sample', ...stream, row, i % tries));
  const samples = search(player.stepper(randoms), sources, { beam: 1, length_penalty: 0, limit }).map((ids, i) =>
    ids.length < (limit ?? lengthLimit(sources[i].length)) ? [...ids, END] : ids,
  );
  const rewards = await player.judge(samples, repeated);
  return rows.map((_, i) => {
    const own = rewards.slice(i * tries, (i + 1) * tries);
    const best = i * tries + own.indexOf(Math.max(...own));
    return { source: sources[best], sample: samples[best], reward: rewards[best] };
  });
}

/** Every pair once, whatever its phase, in batches of like length. */
export function batchesOfAll(pairs: Pairs): number[][] {
  return planEpoch({ ...pairs, phases: [pairs.phases.flat()] }, BATCH_TOKENS, new Random('all'));
}

export async function playAll(
  player: Player,
  seed: number,
  take: (episode: Episode, row: number) => void,
): Promise<void> {
  for (const rows of batchesOfAll(player.pairs)) {
    for (const [i, episode] of (await play(player, rows, [seed])).entries()) take(episode, rows[i]);
  }
}

/** The samples stand as references, and `targeted` has each one's reward at all its tokens. */
export function batchOfEpisodes(episodes: readonly Episode[]): Batch {
  const batch = batchOf(
    episodes.map(({ source }) => source),
    episodes.map(({ sample }) => sample),
  );
  const [, length] = batch.targeted.shape;
  for (const [i, { reward }] of episodes.entries()) batch.targeted.data.fill(reward, i * length, (i + 1) * length);
  return batch;
}

export function meanReward(episodes: readonly Pick<Episode, 'reward'>[]): number {
  return episodes.reduce((sum, { reward }) => sum + reward, 0) / episodes.length;
}
