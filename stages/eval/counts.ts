/**
 * Every metric here counts a few things in each sentence, and its score is a formula of those counts summed over the
 * sentences. So a significance test can rescore any resample of a test set without reading its text again.
 */

/** One sentence's counts: a list, or, where nearly all are zero, an object that holds the others by position. */
export type Counts = readonly number[] | Readonly<Record<number, number>>;

/** Counts summed over sentences. */
export type Totals = ArrayLike<number>;

export function forEachCount(counts: Counts, visit: (count: number, position: number) => void): void {
  if (Array.isArray(counts)) counts.forEach(visit);
  else for (const [position, count] of Object.entries(counts)) visit(count, Number(position));
}

/** Adds in place, and returns `totals`. */
export function addCounts(totals: Float64Array, counts: Counts): Float64Array {
  forEachCount(counts, (count, position) => {
    totals[position] += count;
  });
  return totals;
}

/** Sparse counts are mostly alike, as most sentences have one listed word or none. Each object is worked on once. */
export function mapCounts(sentences: readonly Counts[], work: (counts: Counts) => number): Float64Array {
  const known = new Map<Counts, number>();
  return Float64Array.from(sentences, (counts) => {
    if (Array.isArray(counts)) return work(counts);
    const value = known.get(counts) ?? work(counts);
    known.set(counts, value);
    return value;
  });
}
