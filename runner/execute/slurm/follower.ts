/** Follows one submission until its job is over, or is left to a later run. */
import type { Launch } from '../executor.js';
import { type Submission, titleOf } from '../submission.js';
import { type Sighting, SlurmError } from './commands.js';
import { Exchange } from './exchange.js';
import { describeSighting, hasEnded, isKnown, isStuck, mayReturn } from './states.js';
import type { Watcher } from './watcher.js';

/** The report of a job that has failed only adds detail. */
const FAILURE_WAIT = 15;
/** How long a cancelled job is waited for. Slurm's own KillWait is 30 seconds by default. */
const CANCEL_WAIT = 120;

export type Parting =
  | { readonly left: string; readonly isFailure?: boolean }
  | { readonly state: string | undefined; readonly wasSeenAtWork: boolean };

/** Only Ctrl-C cancels. A closed terminal or a login node that shuts down must not end days of work. */
export const isCancelling = (stop: AbortSignal): boolean => stop.reason === 'SIGINT';

export class Follower {
  readonly exchange: Exchange;
  /** The latest answer, and since when and how often in a row its state has been given. */
  #latest: { sighting: Sighting | undefined; since: number; count: number } | undefined;
  #lastListed: Sighting | undefined;
  #wasSeenAtWork = false;
  #cancelledAt: number | undefined;

  constructor(
    readonly launch: Launch,
    public submission: Submission,
    readonly watcher: Watcher,
    readonly fileWait: number,
  ) {
    this.exchange = new Exchange(launch.workspace.folder, submission.name);
  }

  /** With `leave`, a job that is still live is left at the first sight of it. */
  async follow(manner: 'wait' | 'leave' | 'cancel'): Promise<Parting> {
    const { stop, kill } = this.launch;
    const shouldCancel = (): boolean => manner === 'cancel' || isCancelling(stop);
    for (;;) {
      const answer = await this.watcher.next(this.submission, shouldCancel);
      const title = titleOf(this.submission);
      if (answer instanceof SlurmError) {
        if (answer.isMissing) return this.#withoutSlurm(answer);
      } else {
        this.#note(answer);
        if (this.#isOver()) return this.#over();
      }
      const isLive = answer instanceof SlurmError || (answer !== undefined && !hasEnded(answer));
      if (shouldCancel()) {
        this.#cancelledAt ??= Date.now();
        if (
          kill.aborted ||
          Date.now() - this.#cancelledAt > CANCEL_WAIT * 1000 ||
          (stop.aborted && !isCancelling(stop))
        )
          return { left: `${title} was not seen to end, and may still be running`, isFailure: true };
        this.watcher.hurry();
      } else if (stop.aborted || (manner === 'leave' && isLive)) {
        return { left: answer && !(answer instanceof SlurmError) ? describeSighting(answer) : `${title} was left` };
      }
    }
  }

  #over(): Parting {
    // A state that is not known cannot be taken for success, even once the queue has forgotten it.
    const last = this.#lastListed;
    return {
      state: last && (hasEnded(last) || !isKnown(last)) ? last.state : undefined,
      wasSeenAtWork: this.#wasSeenAtWork,
    };
  }

  /** A machine that shares the artifacts, but not the cluster, can still collect a job that has reported. */
  #withoutSlurm({ message }: SlurmError): Parting {
    const report = this.exchange.readReport();
    if (report && !report.stop) return this.#over();
    const left = `${titleOf(this.submission)} may still be at work on it, and ${message}; run this where Slurm is`;
    return { left, isFailure: true };
  }

  #note(sighting: Sighting | undefined): void {
    const before = this.#latest;
    const isSame = before !== undefined && before.sighting?.state === sighting?.state;
    this.#latest = { sighting, since: isSame ? before.since : Date.now(), count: isSame ? before.count + 1 : 1 };
    if (!sighting) return;
    this.submission = { ...this.submission, id: sighting.id };
    const previous = this.#lastListed;
    this.#lastListed = sighting;
    if (hasEnded(sighting) || sighting.state === 'COMPLETING') return;
    this.#wasSeenAtWork = true;
    const state = describeSighting(sighting);
    if (previous && describeSighting(previous) === state) return;
    this.launch.notify({ type: 'queue', state, isRunning: sighting.state === 'RUNNING' });
    if (isStuck(sighting))
      this.launch.notify({ type: 'warning', message: `${state}, and will not start until it is released or changed` });
  }

  #isOver(): boolean {
    if (!this.#latest) return false;
    const { sighting, since, count } = this.#latest;
    if (sighting && !hasEnded(sighting)) return false;
    if (sighting && mayReturn(sighting)) return count > 1;
    if (sighting && sighting.state !== 'COMPLETED' && sighting.state !== 'FAILED') return true;
    const report = this.exchange.readReport();
    // One answer that lacks a job does not prove it gone.
    if (!sighting && count === 1) return report !== undefined && !report.stop;
    if (report || this.exchange.stateInLog()) return true;
    if (sighting?.state !== 'COMPLETED' && this.exchange.withdraw()) return true;
    const patience = sighting?.state === 'FAILED' ? Math.min(FAILURE_WAIT, this.fileWait) : this.fileWait;
    return Date.now() - since > patience * 1000;
  }
}
