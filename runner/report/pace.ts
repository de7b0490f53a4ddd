/** How far one job has come, and how long it has left. */
import type { Progress } from '../stage.js';
import { formatDuration } from '../units.js';

/** A job's first report comes soon. Later ones come ever more rarely, up to one a minute. */
export function nextReportAt(seconds: number): number {
  return seconds + Math.min(60, Math.max(5, seconds / 4));
}

/** Such as "40%, step 120, loss 3.41". */
export function describeProgress({ done, total, detail }: Progress): string {
  return [total ? `${Math.floor((100 * done) / total)}%` : '', detail].filter(Boolean).join(', ');
}

export class Pace {
  #started = Date.now();
  #first: { done: number; at: number } | undefined;
  #latest: (Progress & { at: number }) | undefined;

  /** `expected` is how many seconds the job took last time. */
  constructor(readonly expected?: number) {}

  get seconds(): number {
    return (Date.now() - this.#started) / 1000;
  }

  get hasProgress(): boolean {
    return this.#latest !== undefined;
  }

  /** Its time in a queue does not count. */
  restart(): void {
    this.#started = Date.now();
    this.#latest = undefined;
  }

  note(progress: Progress): void {
    const at = Date.now();
    // The rate counts from the first report, since a job may resume half way, and anew in each phase.
    if (!this.#latest || progress.done < this.#latest.done || progress.total !== this.#latest.total)
      this.#first = { done: progress.done, at };
    this.#latest = { ...progress, at };
  }

  #secondsLeft(): number | undefined {
    const [first, latest] = [this.#first, this.#latest];
    if (!first || !latest?.total || latest.done <= first.done) return this.expected && this.expected - this.seconds;
    return (((latest.total - latest.done) / (latest.done - first.done)) * (latest.at - first.at)) / 1000;
  }

  /** Such as "40%, step 120, loss 3.41, 2m 10s left". */
  describe(): string {
    const left = this.#secondsLeft() ?? 0;
    const progress = this.#latest && describeProgress(this.#latest);
    return [progress, left >= 1 ? `${formatDuration(left)} left` : ''].filter(Boolean).join(', ');
  }
}
