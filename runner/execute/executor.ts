/** Where jobs run. An executor has a prepared folder's job.sh run, and says how it ended. */
import type { Json } from '../stage.js';
import type { Earlier } from './submission.js';
import type { Allocation, Workspace } from './workspace.js';

export interface Launch {
  readonly workspace: Workspace;
  /** Absent when this run may only follow a job that another submitted. */
  readonly allocation?: Allocation;
  readonly isForced: boolean;
  readonly earlier: Earlier;
  /** Asks the job to save and stop. */
  readonly stop: AbortSignal;
  /** Ends it at once. */
  readonly kill: AbortSignal;
  readonly notify: (notice: QueueNotice) => void;
}

export type QueueNotice =
  | { readonly type: 'queue'; readonly state: string; readonly isRunning: boolean }
  | { readonly type: 'warning'; readonly message: string };

export interface Ending {
  /** Why the job cannot have succeeded, whatever its own status file says. */
  readonly failure?: string;
  readonly warning?: string;
  /** How long it ran, without its time in a queue. */
  readonly seconds?: number;
  /** It ran on a cluster, where a job stays until a run has collected it. */
  readonly isCollected?: boolean;
  /** Provenance: the machine, and what the job had of it. */
  readonly facts?: Readonly<Record<string, Json>>;
  /** It may have read other bytes than its key says, so its checkpoint must go too. */
  readonly isTainted?: boolean;
  /** It has ended through no fault of its own, and is to be started again from its checkpoint. */
  readonly again?: Earlier;
  /** It is still in the cluster's hands, for a later run to collect. Says how it stands. */
  readonly left?: string;
}

export interface Executor {
  /** How often a job's progress is read. */
  readonly watchEveryMs: number;
  /**
   * Deals with what an earlier attempt left. True if that is a job for `run` to follow. Otherwise nothing of it can
   * write to the folder any more.
   */
  takeOver(launch: Launch): Promise<boolean>;
  /** Resolves when none of the job's processes is left, or the job is left to a later run. */
  run(launch: Launch): Promise<Ending>;
}
