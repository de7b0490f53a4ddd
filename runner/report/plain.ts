/** Progress as plain lines, for a log or a pipe. */
import { type Job, nameOf } from '../expand/job.js';
import type { Reporter, RunEvent } from '../schedule/events.js';
import { nextReportAt, Pace } from './pace.js';
import { print } from './text.js';
import { linesFor } from './wording.js';

/** With this many jobs to run, lines are gathered for a moment: each write wakes the reader, and slows short jobs. */
const MANY_JOBS = 100;
const GATHER_MS = 100;

export class PlainReporter implements Reporter {
  readonly #running = new Map<Job, { pace: Pace; reportAt: number }>();
  readonly #unprinted: string[] = [];
  #gathers = false;
  #timer: NodeJS.Timeout | undefined;

  report(event: RunEvent): void {
    const lines = linesFor(event);
    if (event.type === 'planned') this.#gathers = event.total - event.cached >= MANY_JOBS;
    if (event.type === 'started') {
      this.#running.set(event.job, { pace: new Pace(event.seconds), reportAt: 2 });
      lines.push(`start   ${nameOf(event.job)}: ${event.reason}`);
    }
    if (event.type === 'queue') {
      if (event.isRunning) this.#running.get(event.job)?.pace.restart();
      lines.push(`        ${nameOf(event.job)}: ${event.state}`);
    }
    if (event.type === 'finished') this.#running.delete(event.job);
    if (event.type === 'progress') {
      const running = this.#running.get(event.job);
      running?.pace.note(event.progress);
      if (running && running.pace.seconds >= running.reportAt) {
        running.reportAt = nextReportAt(running.pace.seconds);
        lines.push(`        ${nameOf(event.job)}: ${running.pace.describe()}`);
      }
    }
    this.#unprinted.push(...lines);
    if (this.#gathers) this.#timer ??= setTimeout(() => this.#print(), GATHER_MS);
    else this.#print();
  }

  #print(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    print(this.#unprinted.splice(0), process.stderr);
  }

  async close(): Promise<void> {
    this.#print();
  }
}
