/** A table of results as plain data, which the formats and the report's page put into words. */
import type { Chance, State } from '../api/scores.js';
import type { Variant } from '../expand/job.js';
import type { Direction } from '../stage.js';

export type { State };

export const isFinal = (state: State): boolean => state === 'done' || state === 'accepted';

/** One job's part in a cell. */
export interface Run {
  /** Its position among the project's jobs. */
  readonly job: number;
  readonly replicate: Variant;
  readonly state: State;
  /** For a stale job, the old one. */
  readonly value?: number;
  readonly reason?: string;
}

export interface Test {
  /** Two-sided. */
  readonly p: number;
  /** The 95% confidence interval of the difference. */
  readonly interval: readonly [number, number];
  readonly over: Chance;
}

export interface Comparison {
  readonly baseline: Variant;
  readonly difference: number;
  readonly test?: Test;
  /** Why there is no test. */
  readonly untested?: string;
}

/** One metric of one variant, over its replicates. */
export interface Cell {
  /** The worst among its runs. Unless it is final, `mean` is only of the runs that are, or else of the stale ones. */
  readonly state: State;
  readonly mean?: number;
  /** The sample standard deviation. */
  readonly sd?: number;
  /** The least and the greatest of several values that are not averaged, in place of `mean` and `sd`. */
  readonly range?: readonly [number, number];
  /** How many of its runs are final. */
  readonly n: number;
  readonly signature?: string;
  readonly runs: readonly Run[];
  readonly comparison?: Comparison;
  readonly isBaseline?: boolean;
  /** Among a baseline and all that are compared with it. */
  readonly isBest?: boolean;
}

export interface Column {
  readonly stage: string;
  /** Empty while the stage has no result to say which metrics it has. */
  readonly metric: string;
  readonly better?: Direction;
  readonly isUnaveraged?: boolean;
}

export const columnName = ({ stage, metric }: Column): string => (metric === '' ? stage : `${stage}.${metric}`);

export interface Row {
  readonly variant: Variant;
  /** Null where the variant has no such metric. */
  readonly cells: readonly (Cell | null)[];
}

export interface TableAxis {
  readonly name: string;
  /** Those that the rows have, in the order of the file. */
  readonly labels: readonly string[];
}

/** Holds the stages that have the same variants. */
export interface Table {
  readonly axes: readonly TableAxis[];
  /** The axes that its cells average over. */
  readonly replicates: readonly string[];
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  readonly against?: Variant;
}

/** The choices that only change how a table looks. */
export interface Look {
  /** The axis whose values stand side by side. */
  readonly columns?: string;
  readonly digits?: number;
  /** In characters. A wider table is cut into parts. */
  readonly width?: number;
}
