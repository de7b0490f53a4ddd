/** Finds a delimited table's header, below any title, or finds that it has none. */
import { InputError } from '../../../runner/stage.js';
import { isBlank, wordCount } from '../../io/words.js';
import { type CellRow, usedWidth } from './cells.js';
import { findNamed, isHeading, nameKey } from './column-names.js';
import { chooseColumns, type Positions, type TableOptions } from './columns.js';

/** What the top of the file says about the rest. */
export interface Layout {
  /** The header, or else the first row of data. */
  readonly first: CellRow;
  readonly hasHeader: boolean;
  readonly positions: Positions;
}

/** How many rows of titles and notes may stand above a header. */
const MAX_TITLE_ROWS = 20;

export function findLayout(
  rows: readonly CellRow[],
  path: string,
  options: TableOptions & { header?: boolean },
): Layout {
  const { wanted, header, warn } = options;
  const names = Object.values(wanted).filter((choice) => typeof choice === 'string');
  const top = rows.slice(0, MAX_TITLE_ROWS + 1);
  const headerRow = header === false ? undefined : findHeader(top, names, header === true);
  // With `header: true` and no header, what was meant is a title.
  const first = headerRow ?? (header ? firstWideOf(top) : rows[0]);
  const place = `${path}:${first.line}`;
  const doubtful = headerRow || header !== undefined ? undefined : headingsBelowTitle(top);
  if (doubtful) {
    throw new InputError(
      `${path}:${doubtful.line}: this row may be a header below a title. If so, set \`header: true\`; if it and the ` +
        'rows above it are sentence pairs, set `header: false`.',
    );
  }
  if (!headerRow && header === undefined && mayNotBeData(top)) {
    throw new InputError(
      `${place}: this row may be a title or a header. If so, remove it or set \`header: true\`; if it is a sentence ` +
        'pair, set `header: false`.',
    );
  }

  const cells = first.cells.slice(0, Math.max(...top.map(usedWidth), 2));
  const positions = chooseColumns(cells, headerRow !== undefined, wanted, place);
  if (headerRow && (header === undefined || headerRow !== top[0]) && names.length === 0 && !namesBothSides(first)) {
    const [source, target] = [positions.source, positions.target].map((position) => cells[position ?? 0].trim());
    warn(`${place} was taken as a header, with "${source}" as the source and "${target}" as the target.`);
  }
  return { first, hasHeader: headerRow !== undefined, positions };
}

function findHeader(top: readonly CellRow[], names: readonly string[], promised: boolean): CellRow | undefined {
  const firstWide = firstWideOf(top);
  if (names.length > 0) {
    return top.find(({ cells }) => names.every((name) => findNamed(cells, name).length > 0)) ?? firstWide;
  }
  const found = top.find(
    (row, index) => hasHeadings(row, top[index + 1]) && (row === firstWide || followsNotes(row, top)),
  );
  if (found || !promised) return found;
  return headingsBelowTitle(top) ?? (firstWide !== top[0] && holdsSentences(firstWide) ? undefined : firstWide);
}

/** One short cell with a period is rather an abbreviation, as in "Nr." or "Ref. no.". */
function holdsSentences({ cells }: CellRow): boolean {
  const ended = cells.filter(endsSentence);
  return ended.length > 1 || ended.some((cell) => wordCount(cell) > 2);
}

function firstWideOf(top: readonly CellRow[]): CellRow {
  return top.find((row) => filledCells(row).length > 1) ?? top[0];
}

function endsSentence(cell: string): boolean {
  return /[.!?।。]\s*$/.test(cell);
}

/** Headings just below the top, under rows that are as wide but hold no sentence: a title and a date, or word pairs. */
function headingsBelowTitle(top: readonly CellRow[]): CellRow | undefined {
  const at = top.slice(0, 4).findIndex((row, index) => hasHeadings(row, top[index + 1]));
  return at > 0 && !top.slice(0, at).some(({ cells }) => cells.some(endsSentence)) ? top[at] : undefined;
}

/** A cell that the next row repeats is a value, such as the code of every row's language. */
function hasHeadings({ cells }: CellRow, next: CellRow | undefined): boolean {
  return new Set(cells.filter((cell, index) => cell !== next?.cells[index] && isHeading(cell)).map(nameKey)).size > 1;
}

/** A row far down may just be a pair such as "Text, Original", so what is above it must not look like data. */
function followsNotes(row: CellRow, top: readonly CellRow[]): boolean {
  const above = top.slice(0, top.indexOf(row));
  const gap = row.line - (above.at(-1)?.line ?? 0) > 1;
  return gap || namesBothSides(row) || above.every((note) => usedWidth(note) < usedWidth(row));
}

function namesBothSides({ cells }: CellRow): boolean {
  return ['source', 'target'].every((name) => findNamed(cells, name).length > 0);
}

/** True of a first row with one cell, and of bare words that include a heading or stand above sentences. */
function mayNotBeData([first, ...rest]: readonly CellRow[]): boolean {
  const isBare = (row: CellRow): boolean => row.cells.every((cell) => wordCount(cell) <= 2 && !endsSentence(cell));
  if (filledCells(first).length < 2) return true;
  return isBare(first) && (first.cells.some(isHeading) || (rest.length > 2 && !rest.some(isBare)));
}

function filledCells({ cells }: CellRow): string[] {
  return cells.filter((cell) => !isBlank(cell));
}
