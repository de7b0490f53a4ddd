/**
 * Precision, recall and F1 of listed words. In each sentence a word matches as often as both the hypothesis and the
 * reference have it. A ratio with nothing to divide by is 0, and a word that neither side ever has is left out.
 */
import type { Counts, Totals } from './counts.js';
import type { WordList } from './word-list.js';

export type Average = 'macro' | 'weighted' | 'micro';

export interface WordTally {
  readonly hypothesis: number;
  readonly reference: number;
  readonly matches: number;
}

/** From 0 to 100. */
export type WordScores = Readonly<Record<'precision' | 'recall' | 'f1', number>>;

/** Each word has three counts, in the order of a `WordTally`. */
export const COUNTS_PER_WORD = 3;

export function wordCounts(hypothesis: string, reference: string, list: WordList): Counts {
  const counts: Record<number, number> = {};
  const raise = (position: number): number => {
    counts[position] = (counts[position] ?? 0) + 1;
    return counts[position];
  };
  for (const word of list.findIn(hypothesis)) raise(word * COUNTS_PER_WORD);
  for (const word of list.findIn(reference)) {
    const first = word * COUNTS_PER_WORD;
    if (raise(first + 1) <= (counts[first] ?? 0)) raise(first + 2);
  }
  return counts;
}

/** One tally for each listed word. */
export function wordTallies(totals: Totals): WordTally[] {
  const tallies: WordTally[] = [];
  for (let at = 0; at < totals.length; at += COUNTS_PER_WORD) {
    tallies.push({ hypothesis: totals[at], reference: totals[at + 1], matches: totals[at + 2] });
  }
  return tallies;
}

export function isSeen(tally: WordTally): boolean {
  return tally.hypothesis + tally.reference > 0;
}

export function tallyScores({ hypothesis, reference, matches }: WordTally): WordScores {
  return {
    precision: ratio(100 * matches, hypothesis),
    recall: ratio(100 * matches, reference),
    f1: ratio(200 * matches, hypothesis + reference),
  };
}

/**
 * Macro gives every word the same weight, and its F1 is the mean of their F1s. Weighted gives each the weight of its
 * occurrences in the references. Micro pools all occurrences.
 */
export function wordScores(totals: Totals, average: Average): WordScores {
  const tallies = wordTallies(totals).filter(isSeen);
  if (average === 'micro') {
    const pooled = (key: keyof WordTally): number => tallies.reduce((sum, tally) => sum + tally[key], 0);
    return tallyScores({
      hypothesis: pooled('hypothesis'),
      reference: pooled('reference'),
      matches: pooled('matches'),
    });
  }
  const scores = tallies.map(tallyScores);
  const weights = tallies.map(({ reference }) => (average === 'weighted' ? reference : 1));
  const mean = (key: keyof WordScores): number =>
    ratio(
      scores.reduce((sum, own, i) => sum + weights[i] * own[key], 0),
      weights.reduce((sum, weight) => sum + weight, 0),
    );
  return { precision: mean('precision'), recall: mean('recall'), f1: mean('f1') };
}

function ratio(numerator: number, denominator: number): number {
  return denominator === 0 ? 0 : numerator / denominator;
}
