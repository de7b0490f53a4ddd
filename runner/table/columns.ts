/** Which metrics of which stages a table shows. */
import { Mistakes, optionPlace } from '../errors.js';
import type { Job } from '../expand/job.js';
import { groupBy } from '../groups.js';
import type { Stage } from '../read/model.js';
import type { StageDefinition } from '../stage.js';
import { suggestion } from '../words.js';
import { type Column, columnName } from './model.js';
import type { Standing, Standings } from './standing.js';

export interface ColumnChoice {
  readonly stages?: readonly string[];
  /** Each as `metric` or `stage.metric`, or several with commas between them. */
  readonly metrics?: readonly string[];
}

export function definitionOf({ work }: Stage): StageDefinition | undefined {
  return work.kind === 'command' ? undefined : work.definition;
}

/** Null stands for a number that was not finite. */
function numbersIn(standings: readonly Standing[]): string[] {
  const metrics = standings.flatMap(({ result, earlier }) => Object.entries((result ?? earlier)?.metrics ?? {}));
  return [...new Set(metrics.flatMap(([name, value]) => (typeof value === 'number' || value === null ? name : [])))];
}

/** What a definition lists under `scores`; for a command or a module that lists none, every number. */
function usualMetrics(stage: Stage, standings: readonly Standing[], isNamed: boolean): string[] {
  const { work } = stage;
  const scores = definitionOf(stage)?.scores;
  if (!scores && work.kind === 'built-in' && !isNamed) return [];
  const found = numbersIn(standings);
  if (standings.some(({ result, earlier }) => result ?? earlier))
    return scores?.filter((name) => found.includes(name)) ?? found;
  const willScore = work.kind === 'command' ? work.script.includes('GRAFTLINE_METRICS') : scores?.length;
  return willScore || isNamed ? [''] : [];
}

/** The metrics that a stage has, or will have once it has run. */
function knownMetrics(stage: Stage, standings: readonly Standing[], asked: readonly string[]): string[] {
  if (standings.some(({ result, earlier }) => result ?? earlier)) return numbersIn(standings);
  const definition = definitionOf(stage);
  const prefix = `${stage.name}.`;
  const promised = asked.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
  return [
    ...new Set([...(definition?.scores ?? []), ...(definition?.metrics ? Object.keys(definition.metrics) : promised)]),
  ];
}

function columnOf(stage: Stage, metric: string): Column {
  const definition = definitionOf(stage);
  if (definition?.isUnaveraged?.(metric)) return { stage: stage.name, metric, better: 'neither', isUnaveraged: true };
  const better = definition?.better ?? {};
  return { stage: stage.name, metric, better: Object.hasOwn(better, metric) ? better[metric] : undefined };
}

export function chooseColumns(standings: Standings, { stages = [], metrics = [] }: ColumnChoice): Column[] {
  const asked = metrics.flatMap((list) => list.split(','));
  const byStage = groupBy<[Job, Standing], Stage>(standings, ([job]) => job.stage);
  const columns = [...byStage].flatMap(([stage, entries]) => {
    const isNamed = stages.includes(stage.name);
    if (stages.length > 0 && !isNamed) return [];
    const own = entries.map(([, standing]) => standing);
    const names = asked.length > 0 ? knownMetrics(stage, own, asked) : usualMetrics(stage, own, isNamed);
    return names.map((metric) => columnOf(stage, metric));
  });
  if (asked.length === 0) return columns;

  const mistakes = new Mistakes();
  const chosen = asked.flatMap((name) => {
    const found = columns.filter((column) => column.metric === name || columnName(column) === name);
    if (found.length === 0) {
      const choices = new Set(columns.map((column) => (name.includes('.') ? columnName(column) : column.metric)));
      mistakes.add(optionPlace(`--metric ${name}`), `no stage has given this metric${suggestion(name, choices)}`);
    }
    return found;
  });
  mistakes.throwIfAny();
  return [...new Set(chosen)];
}
