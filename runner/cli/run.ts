/** `graftline run` */
import { constants } from 'node:os';
import { openProject } from '../api/open.js';
import { type Ran, type RunOptions, runRecord, runWatched } from '../api/run.js';
import { shownPath } from '../errors.js';
import type { Project } from '../project.js';
import { scoreLines } from '../report/scores.js';
import { canRedraw, print, printJson } from '../report/text.js';
import type { Reporter } from '../schedule/events.js';
import type { RunSummary } from '../schedule/run.js';
import { formatDuration } from '../units.js';
import { tuneForShortRun } from './tuning.js';

async function chooseReporter(): Promise<Reporter> {
  return canRedraw()
    ? new (await import('../report/live.js')).LiveReporter()
    : new (await import('../report/plain.js')).PlainReporter();
}

/** The first signal lets jobs save, and a second Ctrl-C kills them. */
class Interruption {
  readonly #stop = new AbortController();
  readonly #kill = new AbortController();
  #isListening = false;
  #firstAt = 0;
  exitCode = 0;

  constructor(readonly reporter: Reporter) {}

  readonly listen = (): { stop: AbortSignal; kill: AbortSignal } => {
    for (const signal of this.#isListening ? [] : (['SIGINT', 'SIGTERM', 'SIGHUP'] as const))
      process.on(signal, () => this.#on(signal));
    this.#isListening = true;
    return { stop: this.#stop.signal, kill: this.#kill.signal };
  };

  #on(signal: NodeJS.Signals): void {
    if (this.#stop.signal.aborted) {
      // Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm.
      if (signal === 'SIGINT' && Date.now() - this.#firstAt > 300) this.#kill.abort();
      return;
    }
    this.#firstAt = Date.now();
    this.exitCode = 128 + constants.signals[signal];
    this.reporter.report({ type: 'stopping' });
    this.#stop.abort(signal);
  }
}

function closingLine({ outcomes, folder, end }: RunSummary): string {
  const statuses = [...outcomes.values()].map(({ status }) => status);
  const counts = (['ran', 'cached', 'failed', 'submitted', 'blocked'] as const)
    .map((status) => ({ status, count: statuses.filter((each) => each === status).length }))
    .filter(({ status, count }) => count > 0 || status === 'ran')
    .map(({ status, count }) => `${count} ${status}`);
  let last = `Results are in ${shownPath(folder)}/`;
  if (end === 'interrupted') last = 'Interrupted; run again to go on.';
  if (end === 'detached') last = 'Run again to collect them and go on.';
  return `${counts.join(', ')} in ${formatDuration(process.uptime())}. ${last}`;
}

/** Runs the jobs with their progress shown, and hears Ctrl-C. It prints no results. */
export async function runOpened(project: Project, options: RunOptions): Promise<Ran & { exitCode: number }> {
  const reporter = await chooseReporter();
  const interruption = new Interruption(reporter);
  const ran = await runWatched(project, options, {
    arguments: process.argv.slice(2),
    interruption: interruption.listen,
    emit: (event) => reporter.report(event),
  }).finally(() => reporter.close());
  const exitCode = { succeeded: 0, detached: 0, failed: 1, interrupted: interruption.exitCode }[ran.summary.end];
  return { ...ran, exitCode };
}

export async function run(file: string, stages: string[], options: RunOptions): Promise<number> {
  tuneForShortRun();
  const project = await openProject(file, stages, options);
  const ran = await runOpened(project, options);
  if (options.json) printJson(runRecord(ran));
  else print(scoreLines(project.pipeline, ran.summary.outcomes));
  print([closingLine(ran.summary)], process.stderr);
  return ran.exitCode;
}
