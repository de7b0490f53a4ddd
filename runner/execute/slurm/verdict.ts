/** Puts together what Slurm and the node say of a job that has ended. Neither alone makes a success. */
import { located } from '../../errors.js';
import { namesIn } from '../../files.js';
import { counted } from '../../words.js';
import type { Ending } from '../executor.js';
import { type Submission, titleOf } from '../submission.js';
import { JOB_FILES } from '../wrapper.js';
import type { Exchange } from './exchange.js';
import { faultInSources } from './files.js';
import type { Line, Request } from './request.js';

export interface Case {
  readonly submission: Submission;
  readonly exchange: Exchange;
  /** Slurm's last word. Undefined if the queue had forgotten the job. */
  readonly state: string | undefined;
  /** It was submitted by an earlier run, and had ended before this one looked. */
  readonly isOld: boolean;
  readonly lines: Request['lines'];
  readonly mostResubmissions: number;
}

const MISHAPS: Readonly<Record<string, string>> = {
  PREEMPTED: 'was pre-empted',
  NODE_FAIL: 'lost its node',
  BOOT_FAIL: 'got a node that did not boot',
};

const advice = ({ place, advice }: Line): string => located(place, advice);

export function judge({ submission, exchange, state: listed, isOld, lines, mostResubmissions }: Case): Ending {
  const report = exchange.readReport();
  const logged = exchange.stateInLog();
  const isPlain = listed === undefined || listed === 'COMPLETED' || listed === 'FAILED';
  // Without cgroups, a job that is killed for its memory is listed as failed or cancelled.
  const state = logged && (isPlain || logged === 'OUT_OF_MEMORY') ? logged : listed;
  const title = titleOf(submission);
  const seconds = submission.earlier.seconds + (report?.seconds ?? 0);
  const again = (what: string, remedy = 'run again to go on'): Ending => {
    const { count } = submission.earlier;
    return count < mostResubmissions
      ? { again: { count: count + 1, seconds }, warning: `${title} ${what}; it starts again` }
      : { failure: `${title} ${what}, after ${counted(count, 'resubmission')}; ${remedy}` };
  };

  const taint = report ? report.isTainted && report.failure : faultInSources(exchange.readOrder()?.sources ?? []);
  if (taint) return { failure: taint, isTainted: true };
  if (state === 'OUT_OF_MEMORY') return { failure: `${title} ran out of memory; ${advice(lines.memory)}` };
  if (state === 'CANCELLED') return isOld ? { again: { count: 0, seconds } } : { failure: `${title} was cancelled` };
  if (state && state in MISHAPS) return again(MISHAPS[state]);
  if (state === 'TIMEOUT' || report?.stop === 'time') {
    return (report?.hasCheckpoint ?? namesIn(`${exchange.folder}/${JOB_FILES.checkpoint}`).length > 0)
      ? again('reached its time limit', `run again to go on, or at ${advice(lines.time)}`)
      : { failure: `${title} reached its time limit, and has no checkpoint to go on from; ${advice(lines.time)}` };
  }
  if (!isPlain) return { failure: `${title} ended as ${state}` };
  if (report?.stop) return again('was stopped by a signal');
  if (report)
    return { failure: report.failure, warning: report.warning, seconds, facts: report.facts, isCollected: true };
  const said = exchange.readLog().split('\n').slice(-5).join('; ');
  if (said) return { failure: `${title} ended with no report: ${said}` };
  if (!exchange.withdraw()) return again('ended with no report');
  if (isOld) return { again: submission.earlier };
  return again('ended without starting', 'the nodes must see the artifacts folder at the same path');
}
