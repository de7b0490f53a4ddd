import type { Totals } from './counts.js';
import { csvHeader, csvLine } from './csv.js';
import { isSeen, tallyScores, wordTallies } from './word-scores.js';

/** The lines of a CSV file with the counts and scores of each word or label that occurs. */
export function* tallyTable(title: string, names: readonly string[], totals: Totals): Generator<string> {
  yield csvHeader([title, 'in_hypothesis', 'in_reference', 'matches', 'precision', 'recall', 'f1']);
  for (const [position, tally] of wordTallies(totals).entries()) {
    if (!isSeen(tally)) continue;
    const { precision, recall, f1 } = tallyScores(tally);
    const scores = [precision, recall, f1].map((score) => Number(score.toFixed(4)));
    yield csvLine([names[position], tally.hypothesis, tally.reference, tally.matches, ...scores]);
  }
}
