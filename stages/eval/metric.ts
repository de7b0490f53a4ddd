/** A metric as plain data, which is stored beside its counts so that they can be scored again later. */
import { versions } from '../versions.js';
import { type BleuSmoothing, bleuScore } from './bleu.js';
import { chrfScore } from './chrf.js';
import { addCounts, type Counts, forEachCount, mapCounts, type Totals } from './counts.js';
import { terScore } from './ter.js';
import { type Average, type WordScores, wordScores } from './word-scores.js';

export type Formula =
  | ({ readonly name: 'bleu' } & BleuSmoothing)
  | { readonly name: 'chrf' }
  | { readonly name: 'ter'; readonly references: number }
  | { readonly name: keyof WordScores; readonly average: Average };

export interface Metric {
  /** The name under which each sentence keeps the counts that this metric reads. Metrics may share them. */
  readonly counts: string;
  /** How many counts that is. */
  readonly width: number;
  readonly formula: Formula;
  /** Scores can be compared only if their signatures are equal. */
  readonly signature: string;
}

export function corpusScore({ formula }: Metric, totals: Totals): number {
  switch (formula.name) {
    case 'bleu':
      return bleuScore(totals, formula);
    case 'chrf':
      return chrfScore(totals);
    case 'ter':
      return terScore(totals, formula.references);
    default:
      return wordScores(totals, formula.average)[formula.name];
  }
}

export function sentenceScore(metric: Metric, counts: Counts): number {
  const totals = Array.isArray(counts) ? counts : totalsOf(metric, [counts]);
  return metric.formula.name === 'bleu' ? bleuScore(totals, metric.formula, true) : corpusScore(metric, totals);
}

export function totalsOf(metric: Metric, sentences: readonly Counts[]): Float64Array {
  return sentences.reduce(addCounts, new Float64Array(metric.width));
}

/** The jackknife's: their spread gives the sampling error of a corpus score, though that is no mean of sentences. */
export function pseudoValues(metric: Metric, sentences: readonly Counts[]): Float64Array {
  const totals = totalsOf(metric, sentences);
  const whole = corpusScore(metric, totals);
  return mapCounts(sentences, (counts) => {
    let isEmpty = true;
    forEachCount(counts, (count, position) => {
      totals[position] -= count;
      isEmpty = false;
    });
    const without = isEmpty ? whole : corpusScore(metric, totals);
    addCounts(totals, counts);
    return whole + (sentences.length - 1) * (whole - without);
  });
}

/** In sacreBLEU's style, but with our own version: the numbers are equal, yet sacreBLEU did not compute them. */
export function signatureOf(fields: Readonly<Record<string, string | number>>): string {
  const all = { ...fields, version: `graftline-${versions.metrics}` };
  return Object.entries(all)
    .map(([key, value]) => `${key}:${value}`)
    .join('|');
}
