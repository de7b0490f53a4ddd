/** A table's numbers and marks as text, the same in every format for people. */
import { type Cell, type Comparison, isFinal } from './model.js';

export const ACCEPTED = '†';

/** Text for one place in a table. The mark stands after it, outside the alignment of the digits. */
export interface Entry {
  readonly text: string;
  readonly mark?: string;
  readonly isBest?: boolean;
  /** The cell that it tells of. */
  readonly cell?: Cell;
}

/** Line breaks, control characters and overrides of direction are written out, so that text cannot move other text. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\t' ? ' ' : `<U+${codePoint(character)}>`,
  );
}

export function codePoint(character: string): string {
  return (character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0');
}

/** The decimals that suit all of a column: none for counts, two for scores, and three figures for small numbers. */
export function decimalsFor(cells: readonly (Cell | null | undefined)[]): number {
  const values = cells.flatMap((cell) => cell?.mean ?? cell?.range ?? []);
  if (values.every(Number.isInteger) && cells.every((cell) => !cell?.sd)) return 0;
  const sizes = Float64Array.from(values, Math.abs).filter(Boolean).sort();
  const typical = sizes[sizes.length >> 1] ?? 1;
  return typical >= 1 ? 2 : Math.min(2 - Math.floor(Math.log10(typical)), 12);
}

export function signed(value: number, decimals: number): string {
  return `${value > 0 ? '+' : ''}${value.toFixed(decimals)}`;
}

export function starsOf(comparison: Comparison | undefined): string {
  const p = comparison?.test?.p ?? 1;
  return '*'.repeat([0.05, 0.01, 0.001].filter((level) => p < level).length);
}

export function pWords(p: number): string {
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

export function intervalWords([low, high]: readonly [number, number], decimals: number): string {
  return `${signed(low, decimals)} to ${signed(high, decimals)}`;
}

/** A number that is not final stands in brackets, with the reason after it. */
export function scoreEntry(cell: Cell | null | undefined, decimals: number): Entry {
  if (!cell) return { text: '-' };
  const { state, mean, sd, range, runs, isBest } = cell;
  const score = mean?.toFixed(decimals) ?? range?.map((end) => end.toFixed(decimals)).join(' to ');
  if (score !== undefined && isFinal(state)) {
    const spread = sd === undefined ? '' : ` ± ${sd.toFixed(decimals)}`;
    return { text: score + spread, mark: state === 'accepted' ? ACCEPTED : '', isBest, cell };
  }
  const count = runs.filter((run) => run.state === state).length;
  const words = count < runs.length ? `${count}/${runs.length} ${state}` : state;
  return { text: score === undefined ? words : `(${score}) ${words}`, cell };
}

export function differenceEntry(cell: Cell | null | undefined, decimals: number): Entry {
  if (cell?.isBaseline) return { text: 'base', cell };
  if (!cell?.comparison) return { text: '-' };
  return { text: signed(cell.comparison.difference, decimals), mark: starsOf(cell.comparison), cell };
}
