/** Tables for people, as CSV that a spreadsheet opens safely. */
import { stringify } from 'csv-stringify/sync';

export type Cell = string | number;

/** Text is quoted, and gets a leading apostrophe where a spreadsheet would take it for a formula. */
export function csvLine(cells: readonly Cell[]): string {
  return stringify([cells], { escape_formulas: true, quoted_string: true, eof: false });
}

/** The first line of a file. Without the byte order mark, Excel would not read it as UTF-8. */
export function csvHeader(cells: readonly Cell[]): string {
  return `\ufeff${csvLine(cells)}`;
}
