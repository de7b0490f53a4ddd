/** From jobs' results to tables: a row for each variant, with the replicates averaged. */
import { type Job, type Variant, variantLabel } from '../expand/job.js';
import { groupBy } from '../groups.js';
import type { Pipeline } from '../read/model.js';
import type { Metrics } from '../stage.js';
import { type Cell, type Column, isFinal, type Run, type State, type Table } from './model.js';
import { meanOf, varianceOf } from './moments.js';
import type { Standing, Standings } from './standing.js';
import { keepAxes } from './variants.js';

type Entry = readonly [Job, Standing];

const WORST_FIRST: readonly State[] = ['failed', 'undefined', 'stale', 'running', 'missing', 'accepted', 'done'];

function runOf([job, standing]: Entry, metric: string, replicates: readonly string[]): Run {
  const { index, state, reason, result, earlier } = standing;
  const found = (result ?? (state === 'stale' ? earlier : undefined))?.metrics[metric];
  const value = typeof found === 'number' ? found : undefined;
  const replicate = keepAxes(job.variant, (axis) => replicates.includes(axis));
  return result && value === undefined
    ? { job: index, replicate, state: 'undefined', reason: `${job.stage.name} gave no finite ${metric}` }
    : { job: index, replicate, state, value, reason };
}

function signatureOf({ signatures }: Metrics, metric: string): string[] {
  const signature = (signatures as Metrics | null | undefined)?.[metric];
  return typeof signature === 'string' ? [signature] : [];
}

function summary(values: readonly number[], isUnaveraged = false): Pick<Cell, 'mean' | 'sd' | 'range'> {
  if (values.length < 2) return { mean: values[0] };
  if (isUnaveraged) return { range: [Math.min(...values), Math.max(...values)] };
  return { mean: meanOf(values), sd: Math.sqrt(varianceOf(values)) };
}

function cellOf(entries: readonly Entry[], column: Column, replicates: readonly string[]): Cell | null {
  const { metric, isUnaveraged } = column;
  if (entries.every(([, { result }]) => result && !Object.hasOwn(result.metrics, metric))) return null;
  const runs = entries.map((entry) => runOf(entry, metric, replicates));
  const final = runs.filter(({ state }) => isFinal(state));
  const values = (final.length > 0 ? final : runs).flatMap(({ value }) => value ?? []);
  const signatures = new Set(entries.flatMap(([, { result }]) => (result ? signatureOf(result.metrics, metric) : [])));
  return {
    state: WORST_FIRST.find((state) => runs.some((run) => run.state === state)) as State,
    ...summary(values, isUnaveraged),
    n: final.length,
    signature: [...signatures].join(' and ') || undefined,
    runs,
  };
}

/** Stages with the same variants share a table. Replicate axes that are named in `apart` are not averaged over. */
export function buildTables(
  pipeline: Pipeline,
  standings: Standings,
  columns: readonly Column[],
  apart: readonly string[] = [],
): Table[] {
  const replicates = pipeline.replicates.filter((axis) => !apart.includes(axis));
  const rowVariant = ([job]: Entry): Variant => keepAxes(job.variant, (axis) => !replicates.includes(axis));
  const ofStage = groupBy<Entry, string>(standings, ([job]) => job.stage.name);
  const rowsOfStage = new Map(
    [...new Set(columns.map(({ stage }) => stage))].map((stage) => [
      stage,
      groupBy(ofStage.get(stage) ?? [], (entry) => variantLabel(rowVariant(entry))),
    ]),
  );
  const rowsOf = ({ stage }: Column): Map<string, Entry[]> => rowsOfStage.get(stage) as Map<string, Entry[]>;
  const groups = groupBy(columns, (column) => JSON.stringify([...rowsOf(column).keys()].sort()));
  return [...groups.values()].map((own): Table => {
    const rows = [...rowsOf(own[0])].map(([label, [first]]) => ({
      variant: rowVariant(first),
      cells: own.map((column) => cellOf(rowsOf(column).get(label) ?? [], column, replicates)),
    }));
    const axes = [...pipeline.axes].map(([name, { values }]) => {
      const present = new Set(rows.map(({ variant }) => variant[name]));
      return { name, labels: [...values.keys()].filter((label) => present.has(label)) };
    });
    const isAveraged = (axis: string): boolean =>
      own.some(({ stage }) => ofStage.get(stage)?.some(([job]) => Object.hasOwn(job.variant, axis)));
    return {
      axes: axes.filter(({ labels }) => labels.length > 0),
      replicates: replicates.filter(isAveraged),
      columns: own,
      rows,
    };
  });
}
