/** What stands under a table: all that a reader needs in order to quote it. */
import { groupBy } from '../groups.js';
import { listed } from '../words.js';
import { type Cell, columnName, isFinal, type Table, type Test } from './model.js';
import { variantWords } from './variants.js';
import { ACCEPTED } from './wording.js';

const MOST_REASONS = 5;

const TESTS: Record<Test['over'], string> = {
  sentences: 'paired jackknife t-test over sentences, which does not cover the randomness of training',
  replicates: 't-test over replicates, which does not cover the choice of test sentences',
  'sentences and replicates': 't-test over both sentences (paired jackknife) and replicates',
};

const cellsOf = ({ rows }: Table): Cell[] => rows.flatMap(({ cells }) => cells.filter((cell) => cell !== null));

/** One line for each thing that `say` says of some cell. It names the columns, unless it holds for all. */
function byColumn(table: Table, say: (cell: Cell) => string | undefined): { words: string; where: string }[] {
  const said = table.columns.flatMap((column, place) => {
    const own = new Set(table.rows.flatMap(({ cells }) => (cells[place] && say(cells[place])) ?? []));
    return [...own].map((words) => ({ words, name: columnName(column) }));
  });
  return [...groupBy(said, ({ words }) => words)].map(([words, own]) => ({
    words,
    where: own.length < table.columns.length ? ` for ${own.map(({ name }) => name).join(', ')}` : '',
  }));
}

export function spreadNotes(table: Table): string[] {
  const over = `over n values of ${table.replicates.join(' and ')}`;
  const hasMeans = cellsOf(table).some(({ sd, state }) => sd !== undefined && isFinal(state));
  const ranges = byColumn(table, ({ range }) => range && `the least and the greatest ${over}`);
  return [
    ...(hasMeans ? [`Mean ± standard deviation ${over}.`] : []),
    ...ranges.map(({ words, where }) => `No mean${where}, but ${words}.`),
  ];
}

export function testNotes(table: Table): string[] {
  const tests = byColumn(table, ({ comparison }) => comparison?.test && TESTS[comparison.test.over]);
  const untested = byColumn(table, ({ comparison }) => comparison?.untested);
  const isSome = (words: string): boolean =>
    cellsOf(table).some(({ comparison }) => comparison && comparison.untested !== words);
  return [
    ...(tests.length > 0 ? ['* p<0.05, ** p<0.01, *** p<0.001: two-sided, not corrected for multiple tests.'] : []),
    ...tests.map(({ words, where }) => `Test${where}: ${words}.`),
    ...untested.map(({ words, where }) => `No test${where} ${isSome(words) ? 'where' : 'since'} ${words}.`),
  ];
}

function baselineNotes(table: Table): string[] {
  const { against = {}, axes } = table;
  if (!cellsOf(table).some(({ comparison }) => comparison)) return [];
  const others = axes.some(({ name }) => !Object.hasOwn(against, name)) ? ', all other axes equal' : '';
  return [`Δ is the difference from ${variantWords(against)}${others}.`];
}

export function signatureNotes({ columns, rows }: Table): string[] {
  const notes = columns.flatMap((column, place) => {
    const signed = rows.filter(({ cells }) => cells[place]?.signature);
    const groups = groupBy(signed, ({ cells }) => cells[place]?.signature);
    return [...groups].map(([signature, own]) => {
      const variants = own.map(({ variant }) => `[${variantWords(variant)}]`);
      return { signature, name: columnName(column) + (groups.size > 1 ? ` ${listed(variants, 3)}` : '') };
    });
  });
  return [...groupBy(notes, ({ signature }) => signature)].map(
    ([signature, own]) => `${own.map(({ name }) => name).join(', ')}: ${signature}`,
  );
}

/** The marks, and the first few causes of each. */
export function stateNotes(table: Table): string[] {
  const cells = cellsOf(table);
  const runs = cells.flatMap((cell) => cell.runs).filter(({ state }) => state !== 'done');
  const causes = [...groupBy(runs, ({ state }) => state)].flatMap(([state, own]) => {
    const reasons = [...new Set(own.map(({ reason }) => reason))];
    const rest = reasons.splice(MOST_REASONS).length;
    const mark = state === 'accepted' ? `${ACCEPTED} Not rerun` : state[0].toUpperCase() + state.slice(1);
    return [...reasons, ...(rest > 0 ? [`and ${rest} more`] : [])].map((reason) => `${mark}: ${reason}`);
  });
  const hasBrackets = cells.some(({ state, mean, range }) => !isFinal(state) && (mean ?? range) !== undefined);
  const brackets = 'A number in brackets is not final: it is out of date, or some of its replicates are lacking.';
  return hasBrackets ? [brackets, ...causes] : causes;
}

function boldNotes(table: Table): string[] {
  return cellsOf(table).some(({ isBest }) => isBest) ? ['Bold is the best of those that share a baseline.'] : [];
}

export function notesOf(table: Table, hasBold = true): string[] {
  return [spreadNotes, baselineNotes, ...(hasBold ? [boldNotes] : []), testNotes, signatureNotes, stateNotes].flatMap(
    (notes) => notes(table),
  );
}
