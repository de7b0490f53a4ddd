/** Reads TSV, CSV and their like, with or without a header. */
import { InputError } from '../../../runner/stage.js';
import { isBlank } from '../../io/words.js';
import { type Column, columnsOf, corpusFrom } from '../folder.js';
import { type CellRow, cellRows, type Dialect, usedWidth } from './cells.js';
import type { TableBatch, TableOptions } from './columns.js';
import { headOf } from './detect.js';
import { declaredDelimiter, guessDelimiter, tabsAreQuoted } from './dialect.js';
import { findLayout, type Layout } from './header.js';

export interface DelimitedOptions extends TableOptions, Partial<Dialect> {
  readonly header?: boolean;
}

export async function* readDelimited(path: string, options: DelimitedOptions): AsyncGenerator<TableBatch> {
  const head = await headOf(path, options);
  if (head.every(isBlank)) return;
  const declared = declaredDelimiter(head[0]);
  const delimiter = options.delimiter ?? declared ?? guessDelimiter(head, path);
  const quoted = options.quoted ?? (await isQuoted(path, delimiter, options));
  let layout: Layout | undefined;
  for await (const batch of cellRows(path, { delimiter, quoted }, options)) {
    const rows = batch.filter(({ cells, line }) => !cells.every(isBlank) && !(declared && line === 1));
    if (rows.length === 0) continue;
    layout ??= findLayout(rows, path, options);
    yield { ...takeColumns(rows, layout, delimiter, path), skipped: 0 };
  }
}

async function isQuoted(path: string, delimiter: string, options: DelimitedOptions): Promise<boolean> {
  if (delimiter !== '\t') return !delimiter.includes('|||');
  return tabsAreQuoted(path, options, async () => {
    try {
      for await (const _ of cellRows(path, { delimiter, quoted: true }, options));
      return true;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  });
}

function takeColumns(
  all: readonly CellRow[],
  { first, hasHeader, positions }: Layout,
  delimiter: string,
  path: string,
): Omit<TableBatch, 'skipped'> {
  // Files that were joined end to end repeat their header.
  const isHeader = ({ cells }: CellRow): boolean =>
    cells.length === first.cells.length && cells.every((cell, index) => cell === first.cells[index]);
  const rows = all.filter((row) => (hasHeader ? row.line > first.line && !isHeader(row) : row.line >= first.line));
  const needed = Math.max(...Object.values(positions)) + 1;
  for (const row of rows) {
    const tooMany = row.cells.length > first.cells.length && usedWidth(row) > usedWidth(first);
    if (!tooMany && row.cells.length >= needed) continue;
    const name = delimiter === '\t' ? 'tab' : `"${delimiter}"`;
    const cause = tooMany ? `A ${name} inside a sentence` : `A missing ${name}, or a line break inside a sentence,`;
    throw new InputError(
      `${path}:${row.line}: this row has ${row.cells.length} cell${row.cells.length === 1 ? '' : 's'}, but line ` +
        `${first.line} has ${first.cells.length}. ${cause} would do that.`,
    );
  }
  const cellsOf = (column: Column): string[] => rows.map(({ cells }) => cells[positions[column] ?? 0]);
  return { rows: corpusFrom(columnsOf(positions), cellsOf), lines: rows.map(({ line }) => line) };
}
