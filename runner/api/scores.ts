/** What `table --json` prints and the library's `table` returns. Like records.ts, it stands alone. */
import type { Variant } from './records.js';

/**
 * - `accepted`: it, or a job that it follows from, was kept by `accept` after an edit of code.
 * - `stale`: it has a result, but from before the pipeline or its files changed.
 * - `failed`: it failed, or a job that it needs did.
 * - `undefined`: it is done, but gave no finite number.
 */
export type State = 'done' | 'accepted' | 'running' | 'missing' | 'stale' | 'failed' | 'undefined';

/** Whose chance variation a test allows for. */
export type Chance = 'sentences' | 'replicates' | 'sentences and replicates';

/** One metric of one variant, over its replicates. */
export interface Score {
  readonly state: State;
  /** Null unless the state is `done` or `accepted`. */
  readonly mean: number | null;
  readonly sd: number | null;
  /** The replicates that are done, and that were asked for. */
  readonly n: number;
  readonly planned: number;
  /** The mean so far, or the stale one. */
  readonly provisional: number | null;
  readonly baseline: Variant | null;
  /** From the baseline, with the ends of its 95% interval. */
  readonly difference: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly p: number | null;
  readonly stars: string;
  readonly test: Chance | null;
  readonly signature: string | null;
  /** Why it is not final, or was not tested. */
  readonly note: string | null;
}

export interface ScoreRecord extends Score {
  readonly variant: Variant;
  /** As `stage.metric`. */
  readonly metric: string;
  readonly runs: readonly { readonly replicate: Variant; readonly state: State; readonly value: number | null }[];
}
