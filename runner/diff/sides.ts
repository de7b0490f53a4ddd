/** From the two variants as they were typed to the jobs that stand for each. */
import { Mistakes, optionPlace, shownPath } from '../errors.js';
import type { Job, Variant } from '../expand/job.js';
import { lineageOf } from '../lineage.js';
import type { Project } from '../project.js';
import type { Column } from '../table/model.js';
import { readVariant } from '../table/tables.js';
import { isWithin, keepAxes, variantWords } from '../table/variants.js';
import type { Setup } from './settings.js';
import { setupOf } from './setup.js';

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
export function sidesOf(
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
export function setupsOf({ ends }: Side, other: Side): Setup[] {
  const own = [...ends].filter((job) => !other.ends.has(job));
  return lineageOf(own.length > 0 ? own : ends, ({ parents }) => parents).map((job) => setupOf(job, shownPath));
}
