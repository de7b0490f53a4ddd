/** Trains the diagonal IBM Model 2 of fast_align in one direction, by expectation maximization, and applies it. */
import { type Direction, wordRanges } from './direction.js';
import type { Pass } from './pass.js';
import { sharedIntegers } from './sentences.js';
import { type TablePart, updateScales } from './table.js';

export interface ModelOptions {
  readonly iterations: number;
  readonly tension: number;
  readonly sameWordPrior: number;
}

/** Calls `runPass` on each, in any threads, and returns the results in order. */
export type PassRunner = (passes: readonly Pass[]) => Promise<TablePart[]>;

/** For each predicted token, the position in its given sentence of the word that it comes from, or UNALIGNED. */
export async function alignDirection(
  direction: Direction,
  options: ModelOptions,
  run: PassRunner,
): Promise<Int32Array> {
  const { iterations, tension, sameWordPrior } = options;
  const scales = new Float64Array(new SharedArrayBuffer(direction.vocabularySize * Float64Array.BYTES_PER_ELEMENT));
  const common = { direction, scales: scales.fill(1), tension, sameWordPrior };
  let parts: Pass['part'][] = wordRanges(direction);
  for (let iteration = 0; iteration < iterations; iteration++) {
    const table = await run(parts.map((part) => ({ ...common, part })));
    updateScales(table, common);
    parts = table;
  }
  const origins = sharedIntegers(direction.predicted.words.length);
  await run(parts.map((part) => ({ ...common, part, origins })));
  return origins;
}
