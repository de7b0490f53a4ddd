/** Sets each row of a table against its baseline: the variant with the baseline's value and all other axes equal. */
import { type Job, singlesOf, type Variant, variantLabel } from '../expand/job.js';
import { groupBy } from '../groups.js';
import { type Cell, type Column, type Comparison, isFinal, type Row, type Table } from './model.js';
import { compareSamples, OTHER_SENTENCES, type Sample } from './significance.js';
import type { Study } from './study.js';
import { variantFinder } from './variants.js';

/** An axis that only the baseline has stays at its first value. A baseline is its own. */
function baselinesOf({ axes, rows }: Table, against: Variant): (Row | undefined)[] {
  const find = variantFinder(rows);
  const firsts = Object.fromEntries(axes.map(({ name, labels }) => [name, labels[0]]));
  return rows.map(({ variant }) => find({ ...firsts, ...variant, ...against }));
}

async function samplesOf(study: Study, { runs }: Cell, metric: string): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const { job, replicate, value } of runs) {
    const evidence = await study.evidence(study.project.jobs[job]);
    const values = evidence?.values[metric];
    const sentences = values && { testSet: evidence.testSet, values };
    samples.push({ replicate: variantLabel(replicate), value: value as number, sentences });
  }
  return samples;
}

async function compareCells(
  study: Study,
  baseline: Cell,
  cell: Cell,
  { metric }: Column,
): Promise<Omit<Comparison, 'baseline'>> {
  const found = compareSamples(await samplesOf(study, baseline, metric), await samplesOf(study, cell, metric));
  if (baseline.signature === cell.signature || found.untested === OTHER_SENTENCES) return found;
  return { difference: found.difference, untested: 'the two have different signatures' };
}

/** Only where all are in, and were scored alike, is one of them the best. */
function markBest(cells: (Cell | null)[], baselines: readonly (Row | undefined)[], { better }: Column): void {
  if (!better) return;
  const sign = better === 'lower' ? -1 : 1;
  const present = [...cells.keys()].filter((at) => cells[at] && baselines[at]);
  for (const group of groupBy(present, (at) => baselines[at]).values()) {
    const own = group.map((at) => cells[at] as Cell);
    if (!own.every(({ isBaseline, comparison }) => isBaseline || comparison?.test)) continue;
    const scores = own.map(({ mean = 0 }) => sign * mean);
    const best = scores.reduce((a, b) => Math.max(a, b));
    if (scores.every((score) => score === best)) continue;
    for (const [place, at] of group.entries()) if (scores[place] === best) cells[at] = { ...own[place], isBest: true };
  }
}

/** Only final cells are compared. A table that has none of the axes is left as it is. */
export async function compareTable(study: Study, table: Table, against: Variant): Promise<Table> {
  if (!table.axes.some(({ name }) => Object.hasOwn(against, name))) return table;
  const baselines = baselinesOf(table, against);
  const byColumn: (Cell | null)[][] = [];
  for (const [place, column] of table.columns.entries()) {
    const cells = table.rows.map((row) => row.cells[place]);
    byColumn.push(cells);
    if (column.better === 'neither') continue;
    for (const [at, row] of table.rows.entries()) {
      const [cell, baseline] = [cells[at], baselines[at]];
      const other = baseline?.cells[place];
      if (!cell || !other) continue;
      if (baseline === row) cells[at] = { ...cell, isBaseline: true };
      else if (isFinal(cell.state) && isFinal(other.state)) {
        const comparison = { baseline: baseline.variant, ...(await compareCells(study, other, cell, column)) };
        cells[at] = { ...cell, comparison };
      }
    }
    markBest(cells, baselines, column);
  }
  const rows = table.rows.map(({ variant }, at) => ({ variant, cells: byColumn.map((cells) => cells[at]) }));
  return { ...table, rows, against };
}

/** The job, and all that it follows from. */
export function lineageOf(jobs: Iterable<Job>): Set<Job> {
  const lineage = new Set(jobs);
  for (const job of lineage) for (const parent of job.parents) lineage.add(parent);
  return lineage;
}

/** Tells cells apart by their test sets or, where the stage cannot say, by all of the user's files that went in. */
async function dataOf(study: Study, { runs }: Cell): Promise<string> {
  const job = study.project.jobs[runs[0].job];
  const evidence = await study.evidence(job);
  if (evidence) return evidence.testSet;
  const inputs = [...lineageOf([job])].flatMap(({ inputs }) => [...inputs.values()].flatMap(singlesOf));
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
