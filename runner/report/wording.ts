/** The words for a run's events, shared by the live and the plain view. */
import { shownPath } from '../errors.js';
import { JOB_FILES, quote } from '../execute/wrapper.js';
import { nameOf } from '../expand/job.js';
import type { RunEvent } from '../schedule/events.js';
import { formatDuration } from '../units.js';
import { indented } from './text.js';

/** What stays on the screen. Events that only say how far a job has come give nothing. */
export function linesFor(event: RunEvent): string[] {
  if (event.type === 'stopping') return ['stopping: jobs get time to save; press Ctrl-C again to kill them'];
  if (event.type === 'warning') return [`warning: ${event.job ? `${nameOf(event.job)}: ` : ''}${event.message}`];
  if (event.type === 'held') return [`waiting ${nameOf(event.job)}: ${event.owner} is building it`];
  if (event.type !== 'finished') return [];
  const { status, reason, result, failure } = event.outcome;
  const name = `${(status === 'submitted' ? 'left' : status).padEnd(7)} ${nameOf(event.job)}`;
  if (status === 'ran') return [`${name} in ${formatDuration(result?.seconds ?? 0)}`];
  if (!failure) return [`${name}: ${reason}`];
  const { log = [], hint, folder } = failure;
  const details = indented(log, '| ');
  if (hint) details.push(`hint: ${hint}`);
  if (folder) {
    details.push(`log: ${shownPath(`${folder}/${JOB_FILES.log}`)}`);
    details.push(
      `to enter its folder, with its variables: bash ${quote(shownPath(`${folder}/${JOB_FILES.wrapper}`))} --shell`,
    );
  }
  return [`${name}: ${reason}`, ...indented(details)];
}
