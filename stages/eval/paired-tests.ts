/** Tests of whether two systems' scores on the same sentences differ by more than chance. */
import { Random } from '../random.js';
import { CountTable } from './count-table.js';
import type { Counts } from './counts.js';
import { corpusScore, type Metric, totalsOf } from './metric.js';

/** One metric's counts for each sentence, from two systems. */
export interface Pairing {
  readonly metric: Metric;
  readonly baseline: readonly Counts[];
  readonly system: readonly Counts[];
}

export interface Sampling {
  readonly samples: number;
  readonly seed: number;
}

export interface Verdict {
  readonly p: number;
  /** Half the width of the 95% confidence interval of the system's score. */
  readonly margin?: number;
}

/** Scores this close are equal but for rounding. */
const TIE = 1e-9;
const COINS_PER_DRAW = 30;

/** Koehn (2004), in sacreBLEU's form: the sizes of the resampled differences are centred on their mean. */
export function pairedBootstrap(pairing: Pairing, { samples, seed }: Sampling): Verdict {
  const { metric } = pairing;
  const random = new Random(seed, 'bootstrap');
  const timesDrawn = new Float64Array(pairing.system.length);
  const system = new CountTable(metric.width, pairing.system);
  // Most counts are the same for both systems, so their differences are quicker to sum than the baseline's own.
  const differences = new CountTable(metric.width, pairing.system, pairing.baseline);
  const [totals, moved] = [new Float64Array(metric.width), new Float64Array(metric.width)];
  const scores = new Float64Array(samples);
  const gaps = new Float64Array(samples);
  for (let sample = 0; sample < samples; sample++) {
    resample(random, timesDrawn);
    scores[sample] = corpusScore(metric, system.sum(timesDrawn, totals));
    const baseline = shifted(totals, differences.sum(timesDrawn, moved), -1, totals);
    gaps[sample] = Math.abs(scores[sample] - corpusScore(metric, baseline));
  }
  const meanGap = gaps.reduce((sum, gap) => sum + gap) / samples;
  const centred = gaps.map((gap) => gap - meanGap);
  const tail = Math.floor(samples / 40);
  scores.sort();
  return { p: pValue(centred, pairing), margin: (scores[samples - 1 - tail] - scores[tail]) / 2 };
}

/** Riezler and Maxwell (2005): each trial swaps the two systems' translations of a random half of the sentences. */
export function approximateRandomization(pairing: Pairing, { samples, seed }: Sampling): Verdict {
  const { metric } = pairing;
  const random = new Random(seed, 'randomization');
  const swapped = new Float64Array(pairing.system.length);
  const differences = new CountTable(metric.width, pairing.system, pairing.baseline);
  const [baseline, system] = [totalsOf(metric, pairing.baseline), totalsOf(metric, pairing.system)];
  const [totals, moved] = [new Float64Array(metric.width), new Float64Array(metric.width)];
  const gaps = new Float64Array(samples);
  for (let trial = 0; trial < samples; trial++) {
    tossCoins(random, swapped);
    differences.sum(swapped, moved);
    const first = corpusScore(metric, shifted(baseline, moved, 1, totals));
    gaps[trial] = Math.abs(first - corpusScore(metric, shifted(system, moved, -1, totals)));
  }
  return { p: pValue(gaps, pairing) };
}

/** Draws as many sentences as there are, with replacement. */
function resample(random: Random, timesDrawn: Float64Array): void {
  timesDrawn.fill(0);
  for (let draw = 0; draw < timesDrawn.length; draw++) timesDrawn[random.below(timesDrawn.length)]++;
}

/** Fills `coins` with zeros and ones. */
function tossCoins(random: Random, coins: Float64Array): void {
  for (let first = 0; first < coins.length; first += COINS_PER_DRAW) {
    const end = Math.min(first + COINS_PER_DRAW, coins.length);
    for (let at = first, bits = random.below(2 ** COINS_PER_DRAW); at < end; at++, bits >>= 1) coins[at] = bits & 1;
  }
}

/** Writes `totals + sign × change` into `result`. */
function shifted(totals: Float64Array, change: Float64Array, sign: 1 | -1, result: Float64Array): Float64Array {
  for (let at = 0; at < totals.length; at++) result[at] = totals[at] + sign * change[at];
  return result;
}

/**
 * A chance gap that equals the real one counts against it. sacreBLEU counts only larger ones, and so gives identical
 * systems the smallest p-value rather than 1.
 */
function pValue(chanceGaps: Float64Array, { metric, baseline, system }: Pairing): number {
  const real = Math.abs(
    corpusScore(metric, totalsOf(metric, system)) - corpusScore(metric, totalsOf(metric, baseline)),
  );
  return (chanceGaps.filter((gap) => gap >= real - TIE).length + 1) / (chanceGaps.length + 1);
}
