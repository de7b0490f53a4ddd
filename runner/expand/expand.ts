/** From a pipeline and what was asked of it to the list of jobs. */
import type { Mistakes } from '../errors.js';
import { lineageOf } from '../lineage.js';
import type { Pipeline, Stage } from '../read/model.js';
import { JobBuilder } from './build.js';
import { Grid } from './grid.js';
import type { Job } from './job.js';
import { type Selection, selectSlices } from './selection.js';
import type { Sources } from './sources.js';
import type { Cell } from './values.js';

/** By stage, parents first, and within a stage in the order of the axes' values. */
function inOrder(cells: Iterable<Cell>, { stages, axes }: Pipeline): Cell[] {
  const byStage = new Map<Stage, Cell[]>([...stages.values()].map((stage) => [stage, []]));
  for (const cell of cells) byStage.get(cell.stage)?.push(cell);
  const ranks = [...axes].map(([name, { values }]) => ({
    name,
    of: new Map([...values.keys()].map((label, rank) => [label, rank])),
  }));
  const compare = (a: Cell, b: Cell): number => {
    for (const { name, of } of ranks) {
      const difference = (of.get(a.variant[name]) ?? -1) - (of.get(b.variant[name]) ?? -1);
      if (difference !== 0) return difference;
    }
    return 0;
  };
  return [...byStage.values()].flatMap((ofStage) => ofStage.sort(compare));
}

/** The jobs asked for and all that they need, each after its parents. */
export function expand(pipeline: Pipeline, selection: Selection, mistakes: Mistakes, sources: Sources): Job[] {
  const grid = new Grid(pipeline);
  const goals = new Set<Cell>();
  for (const slice of selectSlices(pipeline, selection, mistakes)) {
    const reaching = new Set<string>();
    const allowed = (axis: string): readonly string[] => {
      reaching.add(axis);
      return slice.labels.get(axis) ?? [];
    };
    const stages = slice.goals.flatMap((name) => pipeline.stages.get(name) ?? []);
    const cells = stages.flatMap((stage) => grid.cellsOf(stage, allowed));
    for (const cell of cells) goals.add(cell);
    for (const [axis, place] of slice.varied) {
      // The full grid does not "vary" an axis that is only there to be pinned or gathered.
      const isPinned = place === pipeline.axes.get(axis)?.place && grid.hasUsed(axis);
      if (!reaching.has(axis) && !isPinned) mistakes.warn(place, `varying the axis "${axis}" changes no job`);
    }
  }
  const needed = lineageOf(goals, ({ parents }) => parents);
  const builder = new JobBuilder(pipeline, mistakes, sources);
  return inOrder(needed, pipeline).map((cell) => builder.build(cell, goals.has(cell)));
}
