/** Progress on a terminal: the latest jobs to end, and a line for each that is running. */
import type { ListrTask } from 'listr2';
import { lastLines } from '../execute/tail.js';
import { type Job, variantLabel } from '../expand/job.js';
import type { Reporter, RunEvent } from '../schedule/events.js';
import { formatDuration } from '../units.js';
import { Pace } from './pace.js';
import { print, printable } from './text.js';
import { linesFor } from './wording.js';

const REDRAW_MS = 250;

/** One task stands for the run. A task for each of 10,000 jobs would be redrawn in full at every change. */
export class LiveReporter implements Reporter {
  readonly #running = new Map<Job, { pace: Pace; log: string; waiting?: string }>();
  readonly #pace = new Pace();
  /** Lines to show while the run goes on, and to keep when it ends. */
  readonly #recent: string[] = [];
  readonly #kept: string[] = [];
  #total = 0;
  #done = 0;
  #drawing: Promise<unknown> | undefined;
  #end: () => void = () => undefined;

  report(event: RunEvent): void {
    if (event.type === 'planned') [this.#total, this.#done] = [event.total, event.cached];
    if (event.type === 'started') this.#running.set(event.job, { pace: new Pace(event.seconds), log: event.log });
    if (event.type === 'progress') this.#running.get(event.job)?.pace.note(event.progress);
    const entry = event.type === 'queue' && this.#running.get(event.job);
    if (entry) {
      entry.waiting = event.isRunning ? undefined : event.state;
      entry.pace.restart();
    }
    if (event.type === 'finished') {
      this.#running.delete(event.job);
      this.#done++;
    }
    const lines = linesFor(event);
    if (event.type === 'started' || event.type === 'held') this.#drawing ??= this.#draw();
    if (!this.#drawing) print(lines, process.stderr);
    else if (lines.length > 0) {
      this.#recent.push(lines[0]);
      this.#recent.splice(0, this.#recent.length - 5);
      const isRoutine =
        event.type === 'finished' && (event.outcome.result || event.outcome.status === 'submitted') && this.#total > 60;
      if (!isRoutine && event.type !== 'held' && event.type !== 'stopping') this.#kept.push(...lines);
    }
  }

  #lines(): string {
    const { rows, columns } = process.stderr;
    const room = Math.max(rows - 9, 1);
    // Those that run come before those that wait in a cluster's queue.
    const entries = [...this.#running].sort(([, a], [, b]) => Number(!!a.waiting) - Number(!!b.waiting));
    const running = entries.slice(0, room).map(([job, { pace, log, waiting }]) => {
      const name = `${job.stage.name} ${variantLabel(job.variant)}`.trim();
      if (waiting) return `queued  ${name}: ${formatDuration(pace.seconds)}, ${waiting}`;
      const said = pace.hasProgress ? '' : lastLines(log, 1)[0];
      return `running ${name}: ${[formatDuration(pace.seconds), pace.describe(), said].filter(Boolean).join(', ')}`;
    });
    if (entries.length > room) running.push(`and ${entries.length - room} more`);
    return [...this.#recent, ...running].map((line) => printable(line).slice(0, columns - 6)).join('\n');
  }

  async #draw(): Promise<unknown> {
    // A terminal may give its size as zero, in which nothing would be drawn.
    process.stderr.rows ||= 24;
    process.stderr.columns ||= 80;
    // listr2 wraps to the width of standard output, wherever it draws.
    process.stdout.columns = process.stderr.columns;
    const ended = new Promise<void>((end) => {
      this.#end = end;
    });
    const run: ListrTask = {
      title: 'Starting',
      task: async (_, task) => {
        const redraw = (): void => {
          task.title = `${this.#done} of ${this.#total} jobs done, ${formatDuration(this.#pace.seconds)}`;
          task.output = this.#lines();
        };
        redraw();
        const timer = setInterval(redraw, REDRAW_MS);
        await ended;
        clearInterval(timer);
      },
    };
    // Loaded only now, since a run with nothing to do draws nothing.
    const { Listr, ListrLogger, ProcessOutput } = await import('listr2');
    const processOutput = new ProcessOutput(process.stderr, process.stderr, { leaveEmptyLine: false });
    const logger = new ListrLogger({ useIcons: true, processOutput });
    return new Listr([run], {
      forceTTY: true,
      registerSignalListeners: false,
      rendererOptions: { logger, clearOutput: true },
    }).run();
  }

  async close(): Promise<void> {
    this.#end();
    await this.#drawing;
    print(this.#kept, process.stderr);
  }
}
