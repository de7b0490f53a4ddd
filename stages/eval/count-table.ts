import { type Counts, forEachCount } from './counts.js';

/** The counts at one position that are not zero, and their sentences. */
interface Column {
  readonly rows: Int32Array;
  readonly counts: Float64Array;
}

/** Many sentences' counts, packed so that summing them under thousands of different weights is quick. */
export class CountTable {
  readonly #columns: Column[];

  /** With `less`, each row is the difference between the two lists' counts. */
  constructor(width: number, sentences: readonly Counts[], less?: readonly Counts[]) {
    const columns = Array.from({ length: width }, () => ({ rows: [] as number[], counts: [] as number[] }));
    for (const [row, own] of sentences.entries()) {
      const other = less?.[row] ?? [];
      const add = (count: number, position: number): void => {
        if (count === 0) return;
        columns[position].rows.push(row);
        columns[position].counts.push(count);
      };
      forEachCount(own, (count, position) => add(count - (other[position] ?? 0), position));
      forEachCount(other, (count, position) => add(position in own ? 0 : -count, position));
    }
    this.#columns = columns.map(({ rows, counts }) => ({
      rows: new Int32Array(rows),
      counts: new Float64Array(counts),
    }));
  }

  /** Overwrites `totals` with the sum of the rows, each taken `weights[row]` times. */
  sum(weights: Float64Array, totals: Float64Array): Float64Array {
    for (let position = 0; position < totals.length; position++) {
      totals[position] = weightedSum(this.#columns[position], weights);
    }
    return totals;
  }
}

function weightedSum({ rows, counts }: Column, weights: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < rows.length; at++) sum += weights[rows[at]] * counts[at];
  return sum;
}
