import { type Counts, forEachCount } from './counts.js';

/** Many sentences' counts, packed so that summing a selection of them thousands of times is quick. */
export class SparseRows {
  readonly #starts: Int32Array;
  readonly #positions: Int32Array;
  readonly #values: Int32Array;

  /** With `less`, each row is the difference between the two lists' counts. */
  constructor(rows: readonly Counts[], less?: readonly Counts[]) {
    const positions: number[] = [];
    const values: number[] = [];
    const add = (value: number, position: number): void => {
      if (value === 0) return;
      positions.push(position);
      values.push(value);
    };
    this.#starts = new Int32Array(rows.length + 1);
    for (const [row, counts] of rows.entries()) {
      const other = less?.[row] ?? [];
      forEachCount(counts, (count, position) => add(count - (other[position] ?? 0), position));
      forEachCount(other, (count, position) => add(position in counts ? 0 : -count, position));
      this.#starts[row + 1] = values.length;
    }
    this.#positions = Int32Array.from(positions);
    this.#values = Int32Array.from(values);
  }

  /** Overwrites `totals` with the sum of the first `count` of the chosen rows. A row may be chosen many times. */
  sum(chosen: Int32Array, count: number, totals: Float64Array): Float64Array {
    const starts = this.#starts;
    const positions = this.#positions;
    const values = this.#values;
    totals.fill(0);
    for (let index = 0; index < count; index++) {
      const row = chosen[index];
      for (let at = starts[row], end = starts[row + 1]; at < end; at++) totals[positions[at]] += values[at];
    }
    return totals;
  }
}
