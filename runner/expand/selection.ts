/** What the command line asks for, as slices of the grid: stages, `--plan` and `--only`. */
import { type Mistakes, optionPlace, type Place } from '../errors.js';
import { lineageOf } from '../lineage.js';
import { findAxis } from '../read/axes.js';
import type { Pipeline, Plan, Product } from '../read/model.js';
import { chooseLabels } from '../read/plans.js';
import { suggestion } from '../words.js';

export interface Selection {
  readonly stages?: readonly string[];
  readonly plans?: readonly string[];
  /** Each as typed: `seed=1`, `seed=1,2` or `loss=none,seed=1`. */
  readonly only?: readonly string[];
}

export interface Slice {
  readonly goals: readonly string[];
  /** Has every axis. */
  readonly labels: Product;
  /** The axes that this slice varies on purpose, and where it says so. */
  readonly varied: ReadonlyMap<string, Place>;
  /** What its plan says, where an axis that is left out has a default. */
  readonly product?: Product;
}

export function readOnly(pipeline: Pipeline, options: readonly string[], mistakes: Mistakes): Product {
  const only = new Map<string, string[]>();
  for (const option of options) {
    const place = optionPlace(`--only ${option}`);
    for (const clause of option.split(/,(?=[\w-]+=)/)) {
      const equals = clause.indexOf('=');
      if (equals < 1) mistakes.add(place, 'write it as AXIS=VALUE');
      const axis = equals < 1 ? undefined : findAxis(pipeline.axes, clause.slice(0, equals), place, mistakes);
      if (!axis) continue;
      const list = clause.slice(equals + 1);
      const texts = (axis.values.has(list) ? [list] : list.split(',')).map((text) => ({ text, place }));
      const labels = [...(only.get(axis.name) ?? []), ...chooseLabels(axis, texts, mistakes)];
      if (labels.length > 0) only.set(axis.name, labels);
    }
  }
  return only;
}

export function checkStageNames(pipeline: Pipeline, names: readonly string[], mistakes: Mistakes): void {
  for (const name of names) {
    if (!pipeline.reads.has(name))
      mistakes.add(undefined, `unknown stage "${name}"${suggestion(name, pipeline.reads.keys())}`);
  }
}

function stagesNothingReads({ reads }: Pipeline): string[] {
  const read = new Set([...reads.values()].flatMap((parents) => [...parents]));
  return [...reads.keys()].filter((name) => !read.has(name));
}

function upstreamOf(goals: readonly string[], { reads }: Pipeline): string[] {
  return lineageOf(goals, (name) => reads.get(name) ?? []);
}

function planSlices(plan: Plan, goals: readonly string[], { axes, replicates }: Pipeline): Slice[] {
  return plan.products.map((product) => {
    const labels = new Map<string, readonly string[]>();
    for (const [name, { values }] of axes) {
      labels.set(name, product.get(name) ?? [...values.keys()].slice(0, replicates.includes(name) ? undefined : 1));
    }
    const leavesBaseline = ([name, chosen]: [string, readonly string[]]): boolean =>
      chosen.some((label) => label !== axes.get(name)?.values.keys().next().value);
    const varied = new Map([...product].filter(leavesBaseline).map(([name]) => [name, plan.place]));
    return { goals, labels, product, varied };
  });
}

function fullGrid(goals: readonly string[], { axes }: Pipeline): Slice {
  const several = [...axes.values()].filter(({ values }) => values.size > 1);
  return {
    goals,
    labels: new Map([...axes].map(([name, { values }]) => [name, [...values.keys()]])),
    varied: new Map(several.map(({ name, place }) => [name, place])),
  };
}

function slicesBeforeOnly(
  pipeline: Pipeline,
  { stages = [], plans: names = [] }: Selection,
  mistakes: Mistakes,
): Slice[] {
  const ends = stagesNothingReads(pipeline);
  const goalsOf = (plan: Plan): readonly string[] => (plan.goals.length > 0 ? plan.goals : ends);
  for (const name of names) {
    if (!pipeline.plans.has(name))
      mistakes.add(undefined, `unknown plan "${name}"${suggestion(name, pipeline.plans.keys())}`);
  }
  const plans = [...pipeline.plans.values()].filter(({ name }) => names.length === 0 || names.includes(name));
  if (stages.length === 0) {
    if (pipeline.plans.size === 0) return [fullGrid(ends, pipeline)];
    return plans.flatMap((plan) => planSlices(plan, goalsOf(plan), pipeline));
  }
  // A stage named on the command line takes the place of the goals, in the plans that need it.
  const slices = stages.flatMap((stage) => {
    const needing = plans.filter((plan) => names.length > 0 || upstreamOf(goalsOf(plan), pipeline).includes(stage));
    return needing.length > 0
      ? needing.flatMap((plan) => planSlices(plan, [stage], pipeline))
      : [fullGrid([stage], pipeline)];
  });
  return slices.map((slice) => ({ ...slice, varied: new Map() }));
}

export function selectSlices(pipeline: Pipeline, selection: Selection, mistakes: Mistakes): Slice[] {
  checkStageNames(pipeline, selection.stages ?? [], mistakes);
  const only = readOnly(pipeline, selection.only ?? [], mistakes);
  const whole = slicesBeforeOnly(pipeline, selection, mistakes);
  // An axis that no chosen plan varies is free to leave its baseline.
  const isFree = (axis: string): boolean => !whole.some(({ product }) => product?.has(axis));
  const narrowed = whole.flatMap((slice) => {
    const labels = new Map(slice.labels);
    const varied = new Map(only.size > 0 ? [] : slice.varied);
    for (const [axis, kept] of only) {
      const offered = isFree(axis) ? [...(pipeline.axes.get(axis)?.values.keys() ?? [])] : (labels.get(axis) ?? []);
      labels.set(
        axis,
        offered.filter((label) => kept.includes(label)),
      );
      varied.set(axis, optionPlace(`--only ${axis}=${kept.join(',')}`));
    }
    return [...labels.values()].some(({ length }) => length === 0) ? [] : [{ ...slice, labels, varied }];
  });
  if (whole.length > 0 && narrowed.length === 0) {
    mistakes.add(
      undefined,
      `--only ${selection.only?.join(' ')} leaves nothing to run: no chosen plan has those values`,
    );
  }
  return narrowed;
}
