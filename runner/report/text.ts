/** Plain text for a terminal. */
import { stripVTControlCharacters } from 'node:util';

/** Users' text and jobs' logs must not steer the terminal. */
export function printable(text: string): string {
  return /[^\P{Cc}\n\t]/u.test(text) ? stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, ' ') : text;
}

export function print(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) stream.write(`${printable(lines.join('\n'))}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Rows as lines with aligned columns. Columns from `numbersFrom` on are aligned to the right. */
export function columns(rows: readonly (readonly string[])[], numbersFrom = Number.POSITIVE_INFINITY): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  const pad = (cell: string, index: number): string =>
    index >= numbersFrom ? cell.padStart(widths[index]) : cell.padEnd(widths[index]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

export function formatNumber(value: number): string {
  if (Number.isInteger(value)) return String(value);
  return Math.abs(value) >= 1 ? value.toFixed(2) : String(Number(value.toPrecision(3)));
}

export function indented(lines: readonly string[], by = '  '): string[] {
  return lines.map((line) => by + line);
}

/** Whether progress can be redrawn in place. */
export function canRedraw(): boolean {
  return process.stderr.isTTY && process.env.TERM !== 'dumb';
}
