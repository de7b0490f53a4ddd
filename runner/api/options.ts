/** What the library's functions take. Like records.ts, it stands alone. */
import type { Json, Progress } from '../stage.js';
import type { JobName, RunStatus } from './records.js';

type Label = string | number | boolean;

/** Which jobs, and where their results lie. Relative paths start from the working directory. */
export interface Selection {
  /** These stages in place of the goals. */
  readonly stages?: readonly string[];
  readonly plans?: readonly string[];
  /** Only these values of these axes: `{ seed: [1, 2] }`. */
  readonly only?: Readonly<Record<string, Label | readonly Label[]>>;
  /** Overrides params. Text is read as it is after `--set`. */
  readonly set?: Readonly<Record<string, Json>>;
  /** Default: `$GRAFTLINE_ARTIFACTS`, or `artifacts`. */
  readonly artifacts?: string;
  /** Default: warnings go to standard error. */
  readonly onWarning?: (message: string) => void;
}

export interface StatusOptions extends Selection {
  /** The stages to run again even if they are cached. */
  readonly force?: readonly string[];
}

export type JobEvent = JobName &
  (
    | { readonly type: 'started'; readonly reason: string; readonly log: string }
    | { readonly type: 'progress'; readonly progress: Progress }
    | {
        readonly type: 'finished';
        readonly status: RunStatus;
        readonly reason: string;
        /** Of a job that failed: the last lines of its log. */
        readonly lastLines?: readonly string[];
      }
  );

export interface RunOptions extends StatusOptions {
  /** The most jobs at once. */
  readonly jobs?: number;
  /** After a failure, go on with the jobs that do not need the failed one. */
  readonly keepGoing?: boolean;
  /** Default: the site file's, or `local`. */
  readonly executor?: 'local' | 'slurm';
  /** On a cluster: submit what is ready, collect what has ended, and leave the rest running. */
  readonly detach?: boolean;
  /** Does what Ctrl-C does: jobs get time to save, and the run ends as `interrupted`. */
  readonly signal?: AbortSignal;
  /** Hears of each job that was not cached when the run began. */
  readonly onEvent?: (event: JobEvent) => void;
}

export interface TableOptions extends Selection {
  /** Each as `metric` or `stage.metric`. Default: the scores. */
  readonly metrics?: readonly string[];
  /** The baseline, as `{ loss: 'none' }`, or false for no differences. Default: the first value of the first axis. */
  readonly against?: Readonly<Record<string, Label>> | false;
}
