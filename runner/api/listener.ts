/** Watches a run for a program, as the reporters do for a terminal. */
import { UsageError } from '../errors.js';
import { nameOf } from '../expand/job.js';
import type { RunEvent } from '../schedule/events.js';
import { projectOptions } from './arguments.js';
import { giveWarnings, openProject } from './open.js';
import type { JobEvent, RunOptions } from './options.js';
import type { RunRecord } from './records.js';
import { runRecord, runWatched } from './run.js';

function jobEventOf(event: RunEvent): JobEvent | undefined {
  if (event.type !== 'started' && event.type !== 'progress' && event.type !== 'finished') return undefined;
  const job = { stage: event.job.stage.name, variant: event.job.variant };
  if (event.type === 'started') return { type: 'started', ...job, reason: event.reason, log: event.log };
  if (event.type === 'progress') return { type: 'progress', ...job, progress: event.progress };
  const { status, reason, failure } = event.outcome;
  return { type: 'finished', ...job, status, reason, lastLines: failure?.log };
}

export async function runWithListener(file: string, options: RunOptions): Promise<RunRecord> {
  const { stages = [], jobs, keepGoing, executor, detach, signal, onEvent } = options;
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1))
    throw new UsageError(`jobs must be a whole number from 1, not ${jobs}`);
  signal?.throwIfAborted();
  const common = { ...projectOptions(options), jobs, keepGoing, executor, detach };
  const project = await openProject(file, stages, common);

  const stop = new AbortController();
  // With this reason a cluster's jobs are cancelled too.
  const interrupt = (): void => stop.abort('SIGINT');
  const thrown: unknown[] = [];
  const emit = (event: RunEvent): void => {
    try {
      const told = jobEventOf(event);
      if (told) onEvent?.(told);
      if (event.type === 'warning')
        giveWarnings([`${event.job ? `${nameOf(event.job)}: ` : ''}${event.message}`], common);
    } catch (error) {
      // Thrown into the scheduler, it would leave jobs running.
      thrown.push(error);
      interrupt();
    }
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);
  const ran = await runWatched(project, common, {
    arguments: ['run', file, ...stages, ...(common.set ?? []).flatMap((assignment) => ['--set', assignment])],
    interruption: () => ({ stop: stop.signal, kill: new AbortController().signal }),
    emit,
  }).finally(() => signal?.removeEventListener('abort', interrupt));
  if (thrown.length > 0) throw thrown[0];
  return runRecord(ran);
}
