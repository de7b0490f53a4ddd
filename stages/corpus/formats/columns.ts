/** Decides which of a table's columns make the corpus: those that the user named, or the only sensible ones. */
import { InputError } from '../../../runner/stage.js';
import type { ReadOptions } from '../../io/lines.js';
import type { Column, Corpus } from '../folder.js';
import { findNamed, isRowNumber, namesLanguage, USUAL_NAMES } from './column-names.js';

/** Each column by its name, or by its number from 1. */
export type Wanted = Partial<Record<Column, string | number>>;
export type Positions = Partial<Record<Column, number>>;

export interface TableOptions extends ReadOptions {
  readonly wanted: Wanted;
  readonly warn: (message: string) => void;
}

/** Rows of a table. */
export interface TableBatch {
  readonly rows: Corpus;
  /** The line of the file on which each row ends. */
  readonly lines: readonly number[];
  /** Rows that were left out because they are empty or lack a side. */
  readonly skipped: number;
}

/** `names` are the header's cells or, with `named` false, the first row's. `place` is where they stand. */
export function chooseColumns(names: readonly string[], named: boolean, wanted: Wanted, place: string): Positions {
  const listing = names.map((name, index) => `${index + 1} ${JSON.stringify(name.trim().slice(0, 40))}`).join(', ');
  const refuse = (problem: string): never => {
    throw new InputError(`${place}: ${problem} The columns are: ${listing}.`);
  };

  const positions: Positions = {};
  for (const [column, choice] of Object.entries(wanted) as [Column, string | number][]) {
    const found =
      typeof choice === 'number' ? [choice - 1].filter((at) => at < names.length) : findNamed(names, choice);
    const count = found.length === 0 ? 'no' : 'more than one';
    if (found.length !== 1)
      refuse(`\`${column}_column\` is ${JSON.stringify(choice)}, but there is ${count} such column.`);
    positions[column] = found[0];
  }

  const isFree = (index: number): boolean => !Object.values(positions).includes(index);
  for (const [column, usual] of Object.entries(named ? USUAL_NAMES : {}) as [Column, readonly string[]][]) {
    const found = [...new Set(usual.flatMap((name) => findNamed(names, name)))].filter(isFree);
    if (found.length === 1) positions[column] ??= found[0];
  }

  const open = (['source', 'target'] as const).filter((column) => positions[column] === undefined);
  if (open.length === 0) return positions;
  const free = [...names.keys()].filter(isFree);
  const guesses = named
    ? [free.filter((at) => namesLanguage(names[at])), free.filter((at) => !isRowNumber(names[at]))]
    : [free];
  const guess = guesses.find((candidates) => candidates.length === open.length);
  if (!guess) return refuse(`set ${open.map((column) => `\`${column}_column\``).join(' and ')} to say what to read.`);
  for (const [index, column] of open.entries()) positions[column] = guess[index];
  return positions;
}
