/** Small classifiers and corpora for tests. */
import { scratch } from '../harness.js';

export const SMALL = { layers: 1, width: 32, heads: 2, merges: 300, positions: 40 };

/** Each row is a target sentence and its label. */
export function labelledCorpus(rows: string[][]): string {
  const column = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  return scratch({
    source: column(rows.map((_, row) => `Satz ${row + 1}`)),
    target: column(rows.map(([sentence]) => sentence)),
    labels: column(rows.map(([, label]) => label)),
  });
}
