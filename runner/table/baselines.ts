/** Which row is another's baseline, and which baseline a table has unless one is named. */
import { singlesOf, type Variant } from '../expand/job.js';
import { lineageOf } from '../lineage.js';
import { type Cell, isFinal, type Row, type Table } from './model.js';
import type { Study } from './study.js';
import { variantFinder } from './variants.js';

/** An axis that only the baseline has stays at its first value. A baseline is its own. */
export function baselinesOf({ axes, rows }: Table, against: Variant): (Row | undefined)[] {
  const find = variantFinder(rows);
  const firsts = Object.fromEntries(axes.map(({ name, labels }) => [name, labels[0]]));
  return rows.map(({ variant }) => find({ ...firsts, ...variant, ...against }));
}

/** Tells cells apart by their test sets or, where the stage cannot say, by all of the user's files that went in. */
async function dataOf(study: Study, { runs }: Cell): Promise<string> {
  const job = study.project.jobs[runs[0].job];
  const evidence = await study.evidence(job);
  if (evidence) return evidence.testSet;
  const inputs = lineageOf([job], ({ parents }) => parents).flatMap(({ inputs }) =>
    [...inputs.values()].flatMap(singlesOf),
  );
  return [...new Set(inputs.flatMap((input) => (input.kind === 'source' ? input.path : [])))].sort().join('\n');
}

/** The first value of each axis that has another to set against it. */
export function baselineChoices(table: Table): Variant[] {
  return table.axes
    .map(({ name, labels }) => ({ [name]: labels[0] }))
    .filter((against) => baselinesOf(table, against).some((baseline, at) => baseline && baseline !== table.rows[at]));
}

async function keepsTheData(study: Study, table: Table, against: Variant): Promise<boolean> {
  for (const [at, baseline] of baselinesOf(table, against).entries()) {
    for (const [place, cell] of table.rows[at].cells.entries()) {
      const other = baseline?.cells[place];
      if (!cell || !other || cell === other || !isFinal(cell.state) || !isFinal(other.state)) continue;
      if ((await dataOf(study, cell)) !== (await dataOf(study, other))) return false;
    }
  }
  return true;
}

/** That of the first axis that keeps the data, so that no one language pair or test set is the baseline of another. */
export async function usualBaseline(study: Study, table: Table): Promise<Variant> {
  for (const against of baselineChoices(table)) if (await keepsTheData(study, table, against)) return against;
  return {};
}
