/** A job as `--json` prints it. */
import type { JobRecord } from '../api/records.js';
import type { Job } from '../expand/job.js';
import type { Objects } from '../store/objects.js';
import type { Result } from '../store/results.js';

interface Described<Status> {
  readonly status: Status;
  readonly reason: string;
  readonly result?: Result;
  readonly isEvicted?: boolean;
  /** An estimate, for a job that is still to run. */
  readonly seconds?: number;
}

/** The paths lead to the result itself, which never changes, and not to the links that a later run moves. */
export function jobJson<Status>(
  job: Job,
  { status, reason, result, isEvicted, seconds }: Described<Status>,
  objects: Objects,
): JobRecord<Status> {
  const outputs =
    result && !isEvicted ? Object.keys(result.outputs).map((name) => [name, objects.outputPath(result, name)]) : [];
  return {
    stage: job.stage.name,
    variant: job.variant,
    status,
    reason,
    outputs: Object.fromEntries(outputs),
    metrics: result?.metrics ?? {},
    seconds: result?.seconds ?? seconds,
    accepted: result?.accepted && { ...result.accepted },
  };
}
