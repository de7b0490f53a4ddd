/** Tests of whether two systems' scores on the same sentences differ by more than chance. */
import { Random } from '../random.js';
import type { Counts } from './counts.js';
import { corpusScore, type Metric, totalsOf } from './metric.js';
import { SparseRows } from './sparse-rows.js';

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
const FLIPS_PER_DRAW = 30;

/** Koehn (2004), in sacreBLEU's form: the sizes of the resampled differences are centred on their mean. */
export function pairedBootstrap(pairing: Pairing, { samples, seed }: Sampling): Verdict {
  const { metric } = pairing;
  const random = new Random(seed, 'bootstrap');
  const [baseline, system] = [new SparseRows(pairing.baseline), new SparseRows(pairing.system)];
  const chosen = new Int32Array(pairing.system.length);
  const totals = new Float64Array(metric.width);
  const scores = new Float64Array(samples);
  const gaps = new Float64Array(samples);
  for (let sample = 0; sample < samples; sample++) {
    for (let index = 0; index < chosen.length; index++) chosen[index] = random.below(chosen.length);
    scores[sample] = corpusScore(metric, system.sum(chosen, chosen.length, totals));
    gaps[sample] = Math.abs(scores[sample] - corpusScore(metric, baseline.sum(chosen, chosen.length, totals)));
  }
  const meanGap = gaps.reduce((sum, gap) => sum + gap) / samples;
  const tail = Math.floor(samples / 40);
  scores.sort();
  return {
    p: pValue(
      gaps.map((gap) => gap - meanGap),
      pairing,
    ),
    margin: (scores[samples - 1 - tail] - scores[tail]) / 2,
  };
}

/** Riezler and Maxwell (2005): each trial swaps the two systems' translations of a random half of the sentences. */
export function approximateRandomization(pairing: Pairing, { samples, seed }: Sampling): Verdict {
  const { metric } = pairing;
  const random = new Random(seed, 'randomization');
  const differences = new SparseRows(pairing.system, pairing.baseline);
  const [baseline, system] = [totalsOf(metric, pairing.baseline), totalsOf(metric, pairing.system)];
  const swapped = new Int32Array(pairing.system.length);
  const moved = new Float64Array(metric.width);
  const gaps = new Float64Array(samples).map(() => {
    differences.sum(swapped, chooseHalf(random, swapped), moved);
    const first = baseline.map((total, at) => total + moved[at]);
    const second = system.map((total, at) => total - moved[at]);
    return Math.abs(corpusScore(metric, first) - corpusScore(metric, second));
  });
  return { p: pValue(gaps, pairing) };
}

/** Tosses a coin for each row, lists the winners at the front of `rows`, and returns their number. */
function chooseHalf(random: Random, rows: Int32Array): number {
  let count = 0;
  for (let first = 0; first < rows.length; first += FLIPS_PER_DRAW) {
    let flips = random.below(2 ** FLIPS_PER_DRAW);
    for (let row = first, end = Math.min(first + FLIPS_PER_DRAW, rows.length); row < end; row++, flips >>= 1) {
      rows[count] = row;
      count += flips & 1;
    }
  }
  return count;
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
