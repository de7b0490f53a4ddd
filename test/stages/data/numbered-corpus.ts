import { scratch } from '../harness.js';

/** A corpus folder whose rows can be told by their text: `a1`, `A1`, and so on. Each extra column holds the number. */
export function numberedCorpus(letter: string, size: number, ...extraColumns: string[]): string {
  const column = (prefix: string) => Array.from({ length: size }, (_, row) => `${prefix}${row + 1}\n`).join('');
  const extra = Object.fromEntries(extraColumns.map((name) => [name, column('')]));
  return scratch({ source: column(letter), target: column(letter.toUpperCase()), ...extra });
}
