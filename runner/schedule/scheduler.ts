/** Runs the jobs that a survey found not to be cached. Each is keyed again once its parents have results. */
import { setImmediate } from 'node:timers/promises';
import { messageOf, shownPath } from '../errors.js';
import { Attempt, type AttemptContext, type Failure } from '../execute/attempt.js';
import type { Executor } from '../execute/executor.js';
import { isSubmitted, pendingSubmission, readSubmission, titleOf } from '../execute/submission.js';
import { ChangedSupply } from '../execute/supplies.js';
import type { Allocation } from '../execute/workspace.js';
import { type Job, nameOf } from '../expand/job.js';
import type { Keyed } from '../key/keyer.js';
import { isDamage } from '../store/database.js';
import { DISK_FULL, isFullDisk } from '../store/disk.js';
import { shortKey } from '../store/layout.js';
import { slotOf } from '../store/ledger.js';
import type { Result } from '../store/results.js';
import type { ClusterQueue } from './cluster-queue.js';
import type { Outcome, RunEvent } from './events.js';
import type { ReadyQueue } from './queue.js';
import type { Assessment, Surveyor } from './survey.js';

const POLL_MS = 100;
const MOST_EDITS = 5;

/** A job that must be built, as it was last keyed. */
interface Ticket {
  readonly keyed: Keyed & { readonly key: string };
  readonly assessment: Assessment;
  /** Jobs of this run with the same key. */
  readonly twins: Job[];
  /** An earlier run left it with the cluster. */
  readonly wasSubmitted: boolean;
}

/** A job's turn to start: with what, and where. */
interface Turn {
  readonly job: Job;
  readonly allocation?: Allocation;
  readonly executor: () => Executor | Promise<Executor>;
  readonly release: () => void;
  /** Whether it may do so before its result is stored, which is when its children become ready. */
  readonly mayReleaseEarly?: () => boolean;
}

export interface SchedulerSetup {
  readonly surveyor: Surveyor;
  readonly queue: ReadyQueue;
  readonly clusterQueue: ClusterQueue;
  readonly executors: Readonly<Record<'local' | 'cluster', Turn['executor']>>;
  readonly context: Omit<AttemptContext, 'executor'>;
  readonly keepGoing: boolean;
  /** The run ends when all that it can still do is wait for the cluster, or for another run. */
  readonly detach: boolean;
  readonly emit: (event: RunEvent) => void;
}

export class Scheduler {
  readonly #children = new Map<Job, Job[]>();
  readonly #unfinishedParents = new Map<Job, number>();
  /** Jobs whose parents have results, and that are still to be keyed. */
  readonly #unkeyed: Job[] = [];
  readonly #tickets = new Map<Job, Ticket>();
  readonly #builders = new Map<string, Job>();
  /** Jobs that another run is building. */
  readonly #held = new Set<Job>();
  readonly #edits = new Map<Job, number>();
  #running = 0;
  #hasFailed = false;
  #damage: unknown;
  #wake: () => void = () => undefined;

  /** `outcomes` holds the cached jobs already, and gets the rest. */
  constructor(
    readonly setup: SchedulerSetup,
    readonly outcomes: Map<Job, Outcome>,
  ) {
    for (const job of setup.surveyor.project.jobs) {
      if (outcomes.has(job)) continue;
      const parents = job.parents.filter((parent) => !outcomes.has(parent));
      this.#children.set(job, []);
      for (const parent of parents) this.#children.get(parent)?.push(job);
      this.#unfinishedParents.set(job, parents.length);
      if (parents.length === 0) this.#unkeyed.push(job);
    }
  }

  get #isStopping(): boolean {
    return this.setup.context.stop.aborted || this.#damage !== undefined || (this.#hasFailed && !this.setup.keepGoing);
  }

  async run(): Promise<void> {
    const { queue, clusterQueue, detach } = this.setup;
    const timer = setInterval(() => this.#wake(), POLL_MS);
    for (;;) {
      const woken = new Promise<void>((wake) => {
        this.#wake = wake;
      });
      this.#collectReleased();
      // All that is ready is keyed before any starts, so that the cores are shared among all of it.
      while (this.#unkeyed.length > 0 && !this.#isStopping) {
        for (const job of this.#unkeyed.splice(0)) await this.#guarded(job, () => this.#admit(job));
      }
      while (!this.#isStopping) {
        const turn = this.#nextTurn();
        if (!turn) break;
        this.#start(turn);
      }
      const mustWait = !detach && (this.#held.size > 0 || !clusterQueue.isEmpty);
      const isIdle = this.#isStopping || (queue.isEmpty && !mustWait && this.#unkeyed.length === 0);
      if (this.#running === 0 && isIdle) break;
      await woken;
    }
    clearInterval(timer);
    if (this.#damage !== undefined) throw this.#damage;
    this.#blockTheRest();
  }

  #nextTurn(): Turn | undefined {
    const { queue, clusterQueue, executors } = this.setup;
    const remote = clusterQueue.next();
    if (remote) {
      // A job that is left to the cluster keeps its place there.
      const release = (): void =>
        void (this.outcomes.get(remote.job)?.status === 'submitted' || clusterQueue.release());
      return { ...remote, executor: executors.cluster, release };
    }
    const local = queue.next();
    if (!local) return undefined;
    const { job, grant } = local;
    return {
      job,
      allocation: grant,
      executor: executors.local,
      release: () => queue.release(grant),
      mayReleaseEarly: () => queue.mayPassOn(grant, this.#children.get(job) ?? []),
    };
  }

  #collectReleased(): void {
    for (const job of this.#held) {
      const { key } = (this.#tickets.get(job) as Ticket).keyed;
      if (this.setup.surveyor.store.claims.holder(shortKey(key))) continue;
      this.#held.delete(job);
      this.#again(job);
    }
  }

  /** Sends a job and its twins back to be keyed. */
  #again(job: Job): void {
    this.#unkeyed.push(job, ...this.#closeTicket(job));
  }

  #closeTicket(job: Job): Job[] {
    const ticket = this.#tickets.get(job);
    this.#tickets.delete(job);
    if (ticket) this.#builders.delete(ticket.keyed.key);
    return ticket?.twins ?? [];
  }

  /** Whatever goes wrong with one job fails that job, so that the others are still seen to their end. */
  async #guarded(job: Job, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (isDamage(error)) this.#damage = error;
      else this.#fail(job, { message: isFullDisk(error) ? DISK_FULL : messageOf(error) });
    }
  }

  async #admit(job: Job): Promise<void> {
    const { surveyor, queue, clusterQueue } = this.setup;
    const assessment = await surveyor.assess(job, (parent) => this.outcomes.get(parent)?.result);
    const { keyed, result, reason, isEvicted } = assessment;
    if (result && !surveyor.store.results.markUsed([result])) return void this.#unkeyed.push(job);
    if (result) {
      surveyor.ledger.noteResult(slotOf(job), result, !isEvicted);
      return this.#finish(job, { status: 'cached', reason, result, isEvicted });
    }
    if (keyed?.key === undefined) return this.#fail(job, { message: reason });
    const builder = this.#builders.get(keyed.key);
    if (builder) return void this.#tickets.get(builder)?.twins.push(job);
    this.#builders.set(keyed.key, job);
    const wasSubmitted = isSubmitted(surveyor.store.layout.work(keyed.key));
    this.#tickets.set(job, { keyed: { ...keyed, key: keyed.key }, assessment, twins: [], wasSubmitted });
    if (wasSubmitted || clusterQueue.takes(job)) clusterQueue.add(job, wasSubmitted);
    else if (queue.capacity.fits(job)) queue.add(job);
    else this.#fail(job, { message: 'it did not finish on the cluster, and this machine is too small for it' });
  }

  #start(turn: Turn): void {
    this.#running++;
    void this.#guarded(turn.job, () => this.#claimAndBuild(turn)).finally(() => {
      turn.release();
      this.#running--;
      this.#wake();
    });
  }

  async #claimAndBuild(turn: Turn): Promise<void> {
    const { job } = turn;
    const { claims } = this.setup.surveyor.store;
    const ticket = this.#tickets.get(job) as Ticket;
    const claim = shortKey(ticket.keyed.key);
    const owner = claims.take(claim);
    if (owner) {
      this.#held.add(job);
      return this.setup.emit({ type: 'held', job, owner: claims.describe(owner) });
    }
    try {
      await this.#build(turn, ticket);
    } catch (error) {
      const edits = (this.#edits.get(job) ?? 0) + 1;
      if (!(error instanceof ChangedSupply) || edits > MOST_EDITS) throw error;
      this.#edits.set(job, edits);
      await this.reportEdits();
      this.#again(job);
    } finally {
      claims.release(claim);
    }
  }

  /** Lets the next job start first, so that no core stands idle while a result is stored. */
  async #passOn({ release, mayReleaseEarly }: Turn): Promise<void> {
    if (!mayReleaseEarly?.()) return;
    release();
    this.#wake();
    await setImmediate();
  }

  async #build(turn: Turn, { keyed, assessment, wasSubmitted }: Ticket): Promise<void> {
    const { job, allocation, executor } = turn;
    const { surveyor, context, emit } = this.setup;
    const { store, ledger } = surveyor;
    const isForced = surveyor.forced.has(job.stage.name);
    const folder = store.layout.work(keyed.key);
    // Another run may have submitted, collected or finished it while it stood in the queue.
    if (isSubmitted(folder) !== wasSubmitted) return this.#again(job);
    const isWanted = isForced || (wasSubmitted && pendingSubmission(store, keyed.key));
    const meanwhile = isWanted ? undefined : store.results.current(keyed.key);
    if (meanwhile && (await store.objects.damagedOutput(meanwhile)) === undefined) return this.#again(job);

    const attempt = new Attempt(
      { ...context, executor: await executor() },
      job,
      keyed,
      (notice) => emit({ ...notice, job }),
      () => this.#passOn(turn),
    );
    const log = attempt.workspace.path('log');
    this.#warnOfOrphan(job, keyed.key);
    ledger.noteAttempt(slotOf(job), keyed.key);
    emit({ type: 'started', job, reason: assessment.reason, seconds: assessment.seconds, log });
    const ending = await attempt.run(allocation, isForced);
    if (ending === 'returned') return this.#again(job);
    if ('left' in ending) return this.#leave(job, isSubmitted(folder) ? 'submitted' : 'blocked', ending.left);
    if ('id' in ending) return this.#succeed(job, ending, assessment.reason);
    this.#fail(job, ending);
    if (ending.message === DISK_FULL) return;
    ledger.noteAttempt(slotOf(job), keyed.key, context.stop.aborted ? null : ending.message);
    ledger.view.showFailure(slotOf(job), log);
  }

  #warnOfOrphan(job: Job, key: string): void {
    const { store, ledger } = this.setup.surveyor;
    const earlier = ledger.get(slotOf(job))?.attempt;
    const orphan = earlier && earlier !== key && readSubmission(store.layout.work(earlier));
    if (!orphan) return;
    const message = `${titleOf(orphan)} was submitted for it under another key; if that is not wanted, scancel it`;
    this.setup.emit({ type: 'warning', job, message });
  }

  #leave(job: Job, status: 'submitted' | 'blocked', reason: string): void {
    this.#finish(job, { status, reason });
    for (const twin of this.#closeTicket(job)) this.#finish(twin, { status, reason: `the same as ${nameOf(job)}` });
  }

  #succeed(job: Job, result: Result, reason: string): void {
    const { store, ledger } = this.setup.surveyor;
    const twins = this.#tickets.get(job)?.twins ?? [];
    store.database.transaction(() => {
      store.results.record(result);
      store.hasher.save();
      for (const each of [job, ...twins]) ledger.noteResult(slotOf(each), result);
    });
    this.#closeTicket(job);
    this.#finish(job, { status: 'ran', reason, result });
    for (const twin of twins) this.#finish(twin, { status: 'cached', reason: `the same as ${nameOf(job)}`, result });
  }

  #fail(job: Job, failure: Failure): void {
    if (this.outcomes.has(job)) return;
    this.#hasFailed = true;
    this.#finish(job, { status: 'failed', reason: failure.message, failure });
    for (const twin of this.#closeTicket(job))
      this.#finish(twin, { status: 'blocked', reason: `the same as ${nameOf(job)}, which failed` });
  }

  #finish(job: Job, outcome: Outcome): void {
    this.outcomes.set(job, outcome);
    this.setup.emit({ type: 'finished', job, outcome });
    for (const child of outcome.result ? (this.#children.get(job) ?? []) : []) {
      const left = (this.#unfinishedParents.get(child) ?? 0) - 1;
      this.#unfinishedParents.set(child, left);
      if (left === 0) this.#unkeyed.push(child);
    }
  }

  #blockTheRest(): void {
    let otherwise = 'the queue had no room for it, or another run is building it';
    if (this.#hasFailed && !this.setup.keepGoing) otherwise = 'the run stopped after a failure (see --keep-going)';
    if (this.setup.context.stop.aborted) otherwise = 'the run was interrupted';
    const causes = new Map<Job, string>();
    for (const job of this.setup.surveyor.project.jobs) {
      const status = this.outcomes.get(job)?.status;
      if (status === 'failed') causes.set(job, `${nameOf(job)} failed`);
      if (status === 'submitted') causes.set(job, `waits for ${nameOf(job)}`);
      if (status) continue;
      const cause = job.parents.map((parent) => causes.get(parent)).find((found) => found);
      if (cause) causes.set(job, cause);
      this.outcomes.set(job, { status: 'blocked', reason: cause ?? otherwise });
    }
  }

  /** Looks at the user's files again, and warns of those that were edited since they were keyed. */
  async reportEdits(): Promise<void> {
    for (const path of await this.setup.context.keyer.refresh()) {
      const message = `${shownPath(path)} changed during the run; jobs that had started used it as it was, so run again`;
      this.setup.emit({ type: 'warning', message });
    }
  }
}
