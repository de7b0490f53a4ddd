/** Cuts delimited text into rows of cells. */
import { CsvError, parse } from 'csv-parse/sync';
import { InputError } from '../../../runner/stage.js';
import { isBlank, lineBatches, type ReadOptions } from '../../io/lines.js';

export interface CellRow {
  readonly cells: readonly string[];
  /** The line on which the row begins. */
  readonly line: number;
}

export interface Dialect {
  readonly delimiter: string;
  readonly quoted: boolean;
}

/** The number of cells, but for empty ones at the end. */
export function usedWidth({ cells }: CellRow): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

/** No sentence is this long, so a quote that stays open for more lines was never closed. */
const MAX_ROW_LINES = 1000;

export async function* cellRows(path: string, dialect: Dialect, options: ReadOptions): AsyncGenerator<CellRow[]> {
  let lineNumber = 0;
  /** The lines of a row whose last quote is still open. */
  let open: string[] = [];
  for await (const lines of lineBatches(path, options)) {
    const rows: CellRow[] = [];
    const quoted: { text: string; line: number; cells: string[] }[] = [];
    for (const text of lines) {
      lineNumber++;
      if (!dialect.quoted || (open.length === 0 && !text.includes('"'))) {
        rows.push({ cells: text.split(dialect.delimiter), line: lineNumber });
        continue;
      }
      const wasOpen = open.length > 0;
      open.push(text);
      const line = lineNumber - open.length + 1;
      if (open.length > MAX_ROW_LINES) throw quoteError(path, line);
      if (wasOpen !== hasOddQuotes(text)) continue;
      const row = { text: open.join('\n'), line, cells: [] };
      rows.push(row);
      quoted.push(row);
      open = [];
    }
    const parsed = parseQuoted(quoted, dialect.delimiter, path);
    for (const [index, row] of quoted.entries()) row.cells = parsed[index];
    yield rows;
  }
  if (open.length > 0) throw quoteError(path, lineNumber - open.length + 1);
}

function hasOddQuotes(text: string): boolean {
  let odd = false;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) odd = !odd;
  return odd;
}

/** Only rows that hold a quote need the parser, which is many times slower than splitting. */
function parseQuoted(rows: readonly { text: string; line: number }[], delimiter: string, path: string): string[][] {
  const options = { delimiter, record_delimiter: '\n', relax_column_count: true, trim: delimiter !== '\t' };
  try {
    return parse(rows.map(({ text }) => text).join('\n'), options);
  } catch (error) {
    throw error instanceof CsvError ? quoteError(path, rows[Number(error.records)].line) : error;
  }
}

function quoteError(path: string, line: number): InputError {
  return new InputError(
    `${path}:${line}: a quote is out of place or never closed. A cell that holds a quote must stand in quotes, with ` +
      'its own quotes doubled. If quotes are just text in this file, set `quoted: false`.',
  );
}
