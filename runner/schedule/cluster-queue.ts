/** The ready jobs that go to the cluster. Slurm shares out its machines, so only their number is limited here. */
import { requestFor } from '../execute/slurm/request.js';
import type { Allocation } from '../execute/workspace.js';
import type { Job } from '../expand/job.js';
import type { Site } from '../read/site.js';
import { insertByPriority } from './queue.js';

export class ClusterQueue {
  /** The next to start is last. */
  readonly #jobs: Job[] = [];
  /** They are with Slurm already, so they count against the limit but never wait for it. */
  readonly #submitted: Job[] = [];
  #room: number;

  constructor(
    readonly site: Site,
    /** Whether this run submits the job. It follows any job that an earlier run submitted. */
    readonly takes: (job: Job) => boolean,
    limit: number,
    readonly priorities: ReadonlyMap<Job, number>,
  ) {
    this.#room = limit;
  }

  get isEmpty(): boolean {
    return this.#jobs.length === 0 && this.#submitted.length === 0;
  }

  add(job: Job, isSubmitted: boolean): void {
    if (isSubmitted) this.#submitted.push(job);
    else insertByPriority(this.#jobs, job, this.priorities);
  }

  next(): { job: Job; allocation?: Allocation } | undefined {
    const job = this.#submitted.pop() ?? (this.#room > 0 ? this.#jobs.pop() : undefined);
    if (!job) return undefined;
    this.#room--;
    return { job, allocation: this.takes(job) ? requestFor(this.site, job) : undefined };
  }

  release(): void {
    this.#room++;
  }
}
