/** The jobs that are ready to start, longest path first, and the rule for which of them starts now. */
import type { Job } from '../expand/job.js';
import { type Capacity, type Grant, isElastic, isLight } from './capacity.js';

/** A job keeps its cores to its end, so an elastic one waits this long for short jobs to give theirs back. */
export const PATIENCE_MS = 3000;

const priorityOf = (job: Job, priorities: ReadonlyMap<Job, number>): number => priorities.get(job) ?? 0;

/** Keeps the most urgent job last. */
export function insertByPriority(jobs: Job[], job: Job, priorities: ReadonlyMap<Job, number>): void {
  let [low, high] = [0, jobs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (priorityOf(jobs[middle], priorities) < priorityOf(job, priorities)) low = middle + 1;
    else high = middle;
  }
  jobs.splice(low, 0, job);
}

export class ReadyQueue {
  /** The next to start is last. */
  readonly #jobs: Job[] = [];
  readonly #granted = new Set<Grant>();
  readonly #lightStarts = new Map<Grant, number>();
  #heavy = 0;

  constructor(
    readonly capacity: Capacity,
    readonly priorities: ReadonlyMap<Job, number>,
  ) {}

  get isEmpty(): boolean {
    return this.#jobs.length === 0;
  }

  add(job: Job): void {
    insertByPriority(this.#jobs, job, this.priorities);
    if (!isLight(job)) this.#heavy++;
  }

  /**
   * Others may pass a job that waits for a GPU or for memory. None passes one that waits for cores, or a stream of
   * small jobs would keep it waiting to the end.
   */
  next(): { job: Job; grant: Grant } | undefined {
    for (let index = this.#jobs.length - 1; index >= 0 && !this.capacity.isFull; index--) {
      const job = this.#jobs[index];
      if (isElastic(job) && [...this.#lightStarts.values()].some((start) => Date.now() - start < PATIENCE_MS))
        return undefined;
      const grant = this.capacity.take(job, this.#heavy);
      if (grant === 'cpus') return undefined;
      if (grant === 'other') continue;
      this.#jobs.splice(index, 1);
      this.#granted.add(grant);
      if (isLight(job)) this.#lightStarts.set(grant, Date.now());
      else this.#heavy--;
      return { job, grant };
    }
    return undefined;
  }

  /** Whether the next job would get this one's core even if those jobs were ready too. */
  mayPassOn(grant: Grant, rivals: readonly Job[]): boolean {
    const next = this.#jobs.at(-1);
    if (!next || !this.#lightStarts.has(grant) || !isLight(next) || next.resources.gpus || next.resources.memory)
      return false;
    return rivals.every((rival) => priorityOf(rival, this.priorities) <= priorityOf(next, this.priorities));
  }

  /** A second call does nothing. */
  release(grant: Grant): void {
    if (!this.#granted.delete(grant)) return;
    this.#lightStarts.delete(grant);
    this.capacity.release(grant);
  }
}
