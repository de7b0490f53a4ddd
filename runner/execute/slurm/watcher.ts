/** Asks Slurm about all of a run's jobs at once: soon after a submission, then ever more rarely. */
import { groupBy } from '../../groups.js';
import type { Submission } from '../submission.js';
import { cancelJobs, queryQueue, type Sighting, type SlurmError } from './commands.js';
import { hasEnded } from './states.js';

/** Undefined when the queue does not list the job. An error says nothing about it. */
export type Answer = Sighting | undefined | SlurmError;

interface Question {
  readonly submission: Submission;
  readonly shouldCancel: () => boolean;
  readonly answer: (answer: Answer) => void;
}

export class Watcher {
  readonly #questions: Question[] = [];
  #interval: number;
  #lastAt = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  #isAsking = false;
  #isFailing = false;

  constructor(
    readonly longestMs: number,
    readonly warn: (message: string) => void,
    /** Cuts a query short. */
    readonly signal?: AbortSignal,
  ) {
    this.#interval = longestMs / 10;
  }

  /** The job as the next query finds it. If it is live and `shouldCancel` says so then, it is cancelled. */
  next(submission: Submission, shouldCancel: () => boolean = () => false): Promise<Answer> {
    return new Promise((answer) => {
      this.#questions.push({ submission, shouldCancel, answer });
      this.#plan();
    });
  }

  /** Something is about to change. */
  hurry(): void {
    this.#interval = this.longestMs / 10;
    this.#plan();
  }

  askNow(): void {
    this.#lastAt = Number.NEGATIVE_INFINITY;
    this.hurry();
  }

  #plan(): void {
    clearTimeout(this.#timer);
    if (this.#isAsking || this.#questions.length === 0) return;
    this.#timer = setTimeout(() => this.#ask(), Math.max(0, this.#lastAt + this.#interval - performance.now()));
  }

  async #ask(): Promise<void> {
    this.#isAsking = true;
    this.#interval = Math.min(this.longestMs, this.#interval * 1.2);
    this.#lastAt = performance.now();
    const byCluster = groupBy(this.#questions.splice(0), ({ submission }) => submission.cluster ?? '');
    await Promise.all([...byCluster.values()].map((questions) => this.#askCluster(questions)));
    // The interval counts from the answer, so that a slow controller gets a rest.
    if (Number.isFinite(this.#lastAt)) this.#lastAt = performance.now();
    this.#isAsking = false;
    this.#plan();
  }

  async #askCluster(questions: readonly Question[]): Promise<void> {
    const submissions = questions.map(({ submission }) => submission);
    try {
      const queue = await queryQueue(submissions, this.signal);
      const unwanted = questions
        .flatMap(({ submission, shouldCancel }) => (shouldCancel() && queue.get(submission.name)) || [])
        .filter((sighting) => !hasEnded(sighting) && sighting.state !== 'COMPLETING')
        .map(({ id }) => id);
      if (unwanted.length > 0) await cancelJobs(unwanted, submissions[0].cluster);
      this.#isFailing = false;
      for (const { submission, answer } of questions) answer(queue.get(submission.name));
    } catch (caught) {
      const error = caught as SlurmError;
      if (!this.#isFailing && !error.isMissing && !this.signal?.aborted) this.warn(error.message);
      this.#isFailing = true;
      for (const { answer } of questions) answer(error);
    }
  }
}
