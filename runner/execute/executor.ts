/** Where jobs run. An executor starts a prepared folder's job.sh and says how it ended; it knows nothing else. */
import type { Resources } from '../expand/job.js';
import type { Variables } from './environment.js';

export interface Launch {
  /** Holds job.sh, and is the job's identity across attempts. */
  readonly folder: string;
  /** What job.sh starts with. It holds the secrets, so it is never written down. */
  readonly environment: Variables;
  readonly resources: Resources;
  /** Asks the job to save and stop. */
  readonly stop: AbortSignal;
  /** Ends it at once. */
  readonly kill: AbortSignal;
}

export interface Ending {
  /** Why the job cannot have succeeded, whatever its own status file says. */
  readonly failure?: string;
  readonly warning?: string;
}

export interface Executor {
  /** Resolves when nothing of an earlier attempt can write to the folder any more. */
  clear(folder: string): Promise<void>;
  /** Resolves when none of the job's processes is left. */
  run(launch: Launch): Promise<Ending>;
  close(): Promise<void>;
}
