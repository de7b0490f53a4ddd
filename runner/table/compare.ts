/** Sets each row of a table against its baseline: the variant with the baseline's value and all other axes equal. */
import { type Variant, variantLabel } from '../expand/job.js';
import { groupBy } from '../groups.js';
import { baselinesOf } from './baselines.js';
import { type Cell, type Column, type Comparison, isFinal, type Row, type Table } from './model.js';
import { compareSamples, OTHER_SENTENCES, type Sample } from './significance.js';
import type { Study } from './study.js';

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
