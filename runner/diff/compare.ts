/** Two variants side by side: their settings, their scores and their sentences. */
import { Mistakes, optionPlace, shownPath } from '../errors.js';
import { type Job, nameOf, type Variant } from '../expand/job.js';
import { groupBy } from '../groups.js';
import type { Project } from '../project.js';
import { buildTables } from '../table/build.js';
import { chooseColumns } from '../table/columns.js';
import { compareTable, lineageOf } from '../table/compare.js';
import { type Cell, type Column, isFinal, type Table } from '../table/model.js';
import type { Study } from '../table/study.js';
import { readVariant } from '../table/tables.js';
import { isWithin, keepAxes, variantFinder, variantWords } from '../table/variants.js';
import { gainsOf } from './gains.js';
import { type SettingChange, type Setup, settingChanges } from './settings.js';
import { setupOf } from './setup.js';

export interface ScorePair {
  readonly column: Column;
  readonly a: Cell | null;
  /** Holds the comparison. */
  readonly b: Cell | null;
}

export interface SentencePair {
  /** From 1. */
  readonly line: number;
  readonly context: Readonly<Record<string, string>>;
  readonly a: { readonly text: string; readonly score: number };
  readonly b: { readonly text: string; readonly score: number };
}

export interface SentenceChanges {
  readonly column: Column;
  /** The two jobs, since the sentences are those of one replicate. */
  readonly jobs: readonly [string, string];
  readonly counts: Readonly<Record<'sentences' | 'differ' | 'gained' | 'lost', number>>;
  readonly gained: readonly SentencePair[];
  readonly lost: readonly SentencePair[];
}

export interface Diff {
  readonly a: Variant;
  readonly b: Variant;
  readonly settings: readonly SettingChange[];
  readonly scores: readonly ScorePair[];
  /** The same cells as tables of two rows, for their notes. */
  readonly tables: readonly Table[];
  readonly sentences: readonly SentenceChanges[];
}

export interface DiffOptions {
  readonly metric?: readonly string[];
  readonly limit: number;
}

/** The first value of each axis among the jobs that were asked for, which `--only` and `--plan` may narrow. */
function baselineOf({ pipeline, jobs }: Project): Variant {
  const goals = jobs.filter(({ isGoal }) => isGoal);
  const firsts = [...pipeline.axes].map(([axis, { values }]) => {
    const present = new Set(goals.map(({ variant }) => variant[axis]));
    const labels = [...values.keys()];
    return [axis, labels.find((label) => present.has(label)) ?? labels[0]];
  });
  return Object.fromEntries(firsts);
}

interface Side {
  /** Has every axis but the replicates. */
  readonly choice: Variant;
  /** Only the axes that matter to it. */
  readonly variant: Variant;
  /** Those of its jobs that give scores, or were asked for. Others may be there only for another variant's sake. */
  readonly ends: ReadonlySet<Job>;
}

/** `apart` are the axes that either text names: a replicate among them is not averaged over. */
function sidesOf(
  project: Project,
  texts: readonly (string | undefined)[],
  columns: readonly Column[],
): { sides: Side[]; apart: string[] } {
  const { pipeline } = project;
  const mistakes = new Mistakes();
  const named = texts.map((text) =>
    text === undefined ? {} : readVariant(pipeline, text, optionPlace(text), mistakes),
  );
  mistakes.throwIfAny();
  const apart = named.flatMap(Object.keys);
  const isFixed = (axis: string): boolean => apart.includes(axis) || !pipeline.replicates.includes(axis);
  const baseline = keepAxes(baselineOf(project), isFixed);
  const allEnds = project.jobs.filter((job) => job.isGoal || columns.some(({ stage }) => stage === job.stage.name));
  const sides = named.map((own, at): Side => {
    const choice = { ...baseline, ...own };
    const ends = allEnds.filter(({ variant }) => isWithin(keepAxes(variant, isFixed), choice));
    const reached = new Set(ends.flatMap(({ variant }) => Object.keys(variant)));
    if (ends.length === 0 || (texts[at] !== undefined && !Object.keys(own).some((axis) => reached.has(axis)))) {
      const advice = "see the file's plans, --plan and --only";
      mistakes.add(
        optionPlace(texts[at] ?? 'the baseline'),
        `no job that was asked for has ${variantWords(choice)}; ${advice}`,
      );
    }
    return { choice, variant: keepAxes(choice, (axis) => reached.has(axis)), ends: new Set(ends) };
  });
  mistakes.throwIfAny();
  if (variantWords(sides[0].variant) === variantWords(sides[1].variant))
    mistakes.stop(undefined, `both are the same variant, ${variantWords(sides[0].variant)}`);
  return { sides, apart };
}

/** An end that both sides share tells nothing, and through a gather it may follow from every variant. */
function setupsOf({ ends }: Side, other: Side): Setup[] {
  const own = [...ends].filter((job) => !other.ends.has(job));
  return [...lineageOf(own.length > 0 ? own : ends)].map((job) => setupOf(job, shownPath));
}

/** The first replicate that both have finished or, if they have none in common, the first of each. */
function jobsToShow({ project }: Study, { a, b }: ScorePair): [Job, Job] | undefined {
  const [first, second] = [a, b].map((cell) => cell?.runs.filter(({ state }) => isFinal(state)) ?? []);
  const pairs = first.flatMap((one) => second.map((other) => [one, other]));
  const pair = pairs.find(([one, other]) => variantWords(one.replicate) === variantWords(other.replicate)) ?? pairs[0];
  return pair && [project.jobs[pair[0].job], project.jobs[pair[1].job]];
}

/** `scores` are those of one stage. */
async function sentenceChanges(study: Study, scores: readonly ScorePair[], limit: number): Promise<SentenceChanges[]> {
  const jobs = jobsToShow(study, scores[0]);
  if (!jobs) return [];
  const [a, b] = [await study.sentences(jobs[0]), await study.sentences(jobs[1])];
  if (!a || !b) return [];
  const [one, other] = [await study.evidence(jobs[0]), await study.evidence(jobs[1])];
  if (a.output.length !== b.output.length || one?.testSet !== other?.testSet) return [];
  const [column] = Object.keys(b.scores)
    .filter((metric) => a.scores[metric])
    .flatMap((metric) => scores.find((pair) => pair.column.metric === metric)?.column ?? []);
  if (!column) return [];

  const [before, after] = [a.scores[column.metric], b.scores[column.metric]];
  const gains = gainsOf(before, after, column.better);
  const [gained, lost] = [1, -1].map((sign) =>
    [...gains.keys()].filter((row) => sign * gains[row] > 0).sort((x, y) => sign * (gains[y] - gains[x])),
  );
  const pairOf = (row: number): SentencePair => ({
    line: row + 1,
    context: Object.fromEntries(Object.entries(b.context).map(([title, lines]) => [title, lines[row]])),
    a: { text: a.output[row], score: before[row] },
    b: { text: b.output[row], score: after[row] },
  });
  const differ = b.output.filter((text, row) => text !== a.output[row]).length;
  return [
    {
      column,
      jobs: [nameOf(jobs[0]), nameOf(jobs[1])],
      counts: { sentences: gains.length, differ, gained: gained.length, lost: lost.length },
      gained: gained.slice(0, limit).map(pairOf),
      lost: lost.slice(0, limit).map(pairOf),
    },
  ];
}

/** With no `first`, it is the baseline. */
export async function diffVariants(
  study: Study,
  first: string | undefined,
  second: string,
  { metric, limit }: DiffOptions,
): Promise<Diff> {
  const { project } = study;
  const all = chooseColumns(study.standings, { metrics: metric });
  const { sides, apart } = sidesOf(project, [first, second], all);
  const [a, b] = sides;
  const standings = new Map([...study.standings].filter(([job]) => a.ends.has(job) || b.ends.has(job)));
  const stages = new Set([...standings.keys()].map(({ stage }) => stage.name));
  const columns = all.filter(({ stage }) => stages.has(stage));
  const tables: Table[] = [];
  const scores: ScorePair[] = [];
  for (const whole of buildTables(project.pipeline, standings, columns, apart)) {
    const find = variantFinder(whole.rows);
    const [one, other] = sides.map(({ choice }) => find(choice));
    if (one === other) continue;
    const table = await compareTable(study, { ...whole, rows: [one, other].flatMap((row) => row ?? []) }, a.choice);
    const [before, after] = sides.map(({ choice }) => variantFinder(table.rows)(choice)?.cells);
    tables.push(table);
    scores.push(...table.columns.map((column, at) => ({ column, a: before?.[at] ?? null, b: after?.[at] ?? null })));
  }
  const sentences: SentenceChanges[] = [];
  for (const ofStage of groupBy(scores, ({ column }) => column.stage).values())
    sentences.push(...(await sentenceChanges(study, ofStage, limit)));
  const settings = settingChanges(setupsOf(a, b), setupsOf(b, a), [...project.pipeline.stages.keys()]);
  return { a: a.variant, b: b.variant, settings, scores, tables, sentences };
}
