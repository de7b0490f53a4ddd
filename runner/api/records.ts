/**
 * What `--json` prints and the library returns. It imports only the stage interface, so that a user's compiler needs
 * the types of no other package.
 */
import type { Json, Metrics, Progress } from '../stage.js';

/** The label of each axis that reaches a job. */
export type Variant = Readonly<Record<string, string>>;

export interface JobName {
  readonly stage: string;
  readonly variant: Variant;
}

export interface PipelineRecord {
  /** Each with its labels; the first is the baseline. */
  readonly axes: Readonly<Record<string, readonly string[]>>;
  readonly replicates: readonly string[];
  readonly plans: readonly string[];
  /** Each after its parents. */
  readonly jobs: readonly (JobName & {
    /** For a command, the text of each. For any other stage, typed values with defaults filled in. */
    readonly settings: Readonly<Record<string, Json>>;
    readonly parents: readonly JobName[];
  })[];
}

export interface JobRecord<Status> extends JobName {
  readonly status: Status;
  readonly reason: string;
  /** Absolute paths, to read only. Empty while it has no result. */
  readonly outputs: Readonly<Record<string, string>>;
  readonly metrics: Metrics;
  /** How long it took or, if it is still to run, how long it took last time. */
  readonly seconds?: number;
  /** The result was kept by `accept` after an edit of code. */
  readonly accepted?: { readonly from: string; readonly by: string; readonly changes: readonly string[] };
}

export interface StatusRecord {
  readonly jobs: readonly (JobRecord<'cached' | 'stale' | 'waiting'> & {
    readonly slurm?: { readonly id?: string; readonly state: string; readonly progress?: Progress };
  })[];
  /** About how long a run would take, counting only the jobs that have an earlier time. */
  readonly seconds: number;
}

export type RunStatus = 'ran' | 'cached' | 'failed' | 'blocked' | 'submitted';

export interface RunRecord {
  readonly jobs: readonly JobRecord<RunStatus>[];
  readonly end: 'succeeded' | 'failed' | 'interrupted' | 'detached';
}
