/** The scores by variant with which a run ends. */
import { type Job, variantLabel } from '../expand/job.js';
import { groupBy } from '../groups.js';
import type { Metrics } from '../stage.js';
import { columns, formatNumber } from './text.js';

const MOST_ROWS = 60;
const MOST_COLUMNS = 6;

interface Row {
  readonly job: Job;
  readonly scores: Map<string, number>;
}

/** What a definition lists under `scores`; for a command or a module that lists none, every number. */
function scoresOf({ stage: { work } }: Job, metrics: Metrics): [string, number][] {
  const named = work.kind === 'command' ? undefined : work.definition.scores;
  const names = named ?? (work.kind === 'built-in' ? [] : Object.keys(metrics));
  return names.flatMap((name) => (typeof metrics[name] === 'number' ? [[name, metrics[name]]] : []));
}

function table(rows: readonly Row[], allAxes: readonly string[]): string[] {
  const axes = allAxes.filter((axis) => rows.some(({ job }) => axis in job.variant));
  const names = [...new Set(rows.flatMap(({ scores }) => [...scores.keys()]))];
  const cell = (score: number | undefined): string => (score === undefined ? '-' : formatNumber(score));
  if (axes.length === 0)
    return columns(
      names.map((name) => [name, cell(rows[0].scores.get(name))]),
      1,
    );
  const body = rows
    .slice(0, MOST_ROWS)
    .map(({ job, scores }) => [
      ...axes.map((axis) => job.variant[axis] ?? '-'),
      ...names.map((name) => cell(scores.get(name))),
    ]);
  const rest = rows.length > MOST_ROWS ? [`... and ${rows.length - MOST_ROWS} more variants; --json has them all`] : [];
  return [...columns([[...axes, ...names], ...body], axes.length), ...rest];
}

/** Stages with the same variants share a table, as long as it stays narrow. */
export function scoreLines(results: readonly (readonly [Job, Metrics])[], axes: readonly string[]): string[] {
  const scored = results.map(([job, metrics]): Row => {
    return {
      job,
      scores: new Map(scoresOf(job, metrics).map(([metric, value]) => [`${job.stage.name}.${metric}`, value])),
    };
  });
  const stages = groupBy(
    scored.filter(({ scores }) => scores.size > 0),
    ({ job }) => job.stage,
  );
  const tables: Row[][] = [];
  const open = new Map<string, Row[]>();
  for (const rows of stages.values()) {
    const variants = rows.map(({ job }) => variantLabel(job.variant)).join('\n');
    const shared = open.get(variants);
    if (shared && (variants === '' || shared[0].scores.size + rows[0].scores.size <= MOST_COLUMNS)) {
      for (const [index, { scores }] of rows.entries())
        for (const [name, value] of scores) shared[index].scores.set(name, value);
    } else {
      tables.push(rows);
      open.set(variants, rows);
    }
  }
  return tables.flatMap((rows) => [...table(rows, axes), '']);
}
