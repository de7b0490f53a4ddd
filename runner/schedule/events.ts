/** What the scheduler tells. The terminal, plain and JSON views only put it into words. */
import type { Failure } from '../execute/attempt.js';
import type { Job } from '../expand/job.js';
import type { Progress } from '../stage.js';
import type { Result } from '../store/results.js';

export interface Outcome {
  /** A job is `submitted` when the run has ended and left it to the cluster. */
  readonly status: 'ran' | 'cached' | 'failed' | 'blocked' | 'submitted';
  readonly reason: string;
  readonly result?: Result;
  /** The result's digests are known, but its bytes are not in the store. */
  readonly isEvicted?: boolean;
  readonly failure?: Failure;
}

export type RunEvent =
  | { readonly type: 'planned'; readonly total: number; readonly cached: number }
  | {
      readonly type: 'started';
      readonly job: Job;
      readonly reason: string;
      readonly seconds?: number;
      readonly log: string;
    }
  | { readonly type: 'held'; readonly job: Job; readonly owner: string }
  | { readonly type: 'queue'; readonly job: Job; readonly state: string; readonly isRunning: boolean }
  | { readonly type: 'progress'; readonly job: Job; readonly progress: Progress }
  | { readonly type: 'warning'; readonly job?: Job; readonly message: string }
  | { readonly type: 'finished'; readonly job: Job; readonly outcome: Outcome }
  | { readonly type: 'stopping' };

export interface Reporter {
  report(event: RunEvent): void;
  close(): Promise<void>;
}
