import { csvHeader, csvLine } from '../eval/csv.js';

/** Stands for any word that has no row and column of its own, and for no word at all. */
export const OTHER = '(other)';
export const NONE = '(none)';

/** A matrix for a long list of terms would be too large to open, and nearly empty. */
const MAX_WORDS = 200;

/** How often each reference word came out as each word. */
export class ConfusionMatrix {
  readonly #rows = new Map<string, Map<string, number>>();

  add(reference: string, hypothesis: string, count = 1): void {
    const row = this.#rows.get(reference) ?? new Map<string, number>();
    this.#rows.set(reference, row.set(hypothesis, (row.get(hypothesis) ?? 0) + count));
  }

  /** Has those of `words` that occur, in their order. Of too many, it keeps those with the most errors. */
  csvLines(words: readonly string[]): string[] {
    const errors = new Map<string, number>();
    for (const [reference, hypothesis, count] of this.#cells()) {
      for (const word of [reference, hypothesis]) {
        errors.set(word, (errors.get(word) ?? 0) + (reference === hypothesis ? 0 : count));
      }
    }
    const seen = words.filter((word) => errors.has(word));
    const kept = new Set(seen.toSorted((a, b) => (errors.get(b) ?? 0) - (errors.get(a) ?? 0)).slice(0, MAX_WORDS));
    const label = (word: string): string => (kept.has(word) || word === NONE ? word : OTHER);
    const shown = new ConfusionMatrix();
    for (const [reference, hypothesis, count] of this.#cells()) shown.add(label(reference), label(hypothesis), count);

    const labels = [...seen.filter((word) => kept.has(word)), OTHER, NONE];
    const rows = labels.map((row) => csvLine([row, ...labels.map((column) => shown.#rows.get(row)?.get(column) ?? 0)]));
    return [csvHeader(['reference \\ hypothesis', ...labels]), ...rows];
  }

  *#cells(): Generator<[reference: string, hypothesis: string, count: number]> {
    for (const [reference, row] of this.#rows) {
      for (const [hypothesis, count] of row) yield [reference, hypothesis, count];
    }
  }
}
