/** What would run and why, found without running anything. `status` prints it, and `run` starts from it. */
import { shownPath } from '../errors.js';
import { pendingSubmission, type Submission, titleOf } from '../execute/submission.js';
import { type Job, nameOf, singlesOf } from '../expand/job.js';
import { namesIn } from '../files.js';
import { changesSince } from '../key/explain.js';
import { type Keyed, Keyer, MissingInput } from '../key/keyer.js';
import type { Project } from '../project.js';
import { shortKey } from '../store/layout.js';
import { type Ledger, slotOf } from '../store/ledger.js';
import type { Result } from '../store/results.js';
import type { Store } from '../store/store.js';
import { listed } from '../words.js';

export interface Assessment {
  readonly status: 'cached' | 'stale' | 'waiting';
  readonly reason: string;
  /** Absent when an input turned out not to exist; the reason says which. */
  readonly keyed?: Keyed;
  /** When cached. */
  readonly result?: Result;
  /** The result's bytes were dropped by `gc` or an archive, and nothing that is to run needs them. */
  readonly isEvicted?: boolean;
  /** How long it took last time. */
  readonly seconds?: number;
  /** It is with a cluster, or waits there to be collected. */
  readonly submission?: Submission;
}

/** The digests of an input that an archive left out find a result, but no job can run on them. */
function unlessLacking(job: Job, stale: Assessment): Assessment {
  const inputs = [...job.inputs.values()].flatMap(singlesOf);
  const lacking = inputs.flatMap((input) => (input.kind === 'source' && input.leftOut ? [shownPath(input.path)] : []));
  if (lacking.length === 0) return stale;
  const remedy = `it needs ${listed(lacking)}, which the archive left out; put your own copy there`;
  return { status: 'stale', reason: `${stale.reason}; ${remedy}`, seconds: stale.seconds };
}

export class Surveyor {
  readonly keyer: Keyer;
  readonly ledger: Ledger;
  /** Jobs whose bytes are wanted, so that their digests alone will not do. */
  readonly #wanted: Set<Job>;
  /** The jobs' folders that may be with a cluster. Listed once, so that a cached job costs no look at the disk. */
  readonly #folders: ReadonlySet<string>;

  constructor(
    readonly project: Project,
    readonly store: Store,
    /** The stages that run whether they are cached or not. */
    readonly forced: ReadonlySet<string> = new Set(),
    /** A forced job that is still with a cluster counts as stale, although its key has an old result. */
    seesCluster = false,
  ) {
    this.#folders = new Set(seesCluster ? namesIn(store.layout.folder('work')) : []);
    this.keyer = new Keyer(store, project.site, project.pipeline.file);
    this.ledger = store.ledgerOf(project.pipeline.file);
    this.#wanted = new Set(project.jobs.filter(({ isGoal }) => isGoal));
  }

  async survey(): Promise<Map<Job, Assessment>> {
    for (;;) {
      const found = new Map<Job, Assessment>();
      const resultOf = (parent: Job): Result | undefined => found.get(parent)?.result;
      for (const job of this.project.jobs) {
        this.store.database.shareReads();
        found.set(job, await this.assess(job, resultOf));
      }
      // A job that may run needs its parents' bytes, and so on upwards through all that were evicted.
      const before = this.#wanted.size;
      for (const job of this.project.jobs.toReversed()) {
        const { status, isEvicted } = found.get(job) as Assessment;
        if (status === 'cached' && !(isEvicted && this.#wanted.has(job))) continue;
        for (const parent of job.parents) if (found.get(parent)?.isEvicted) this.#wanted.add(parent);
      }
      if (this.#wanted.size === before) return found;
    }
  }

  async assess(
    job: Job,
    resultOf: (parent: Job) => Result | undefined,
    isForced = this.forced.has(job.stage.name),
  ): Promise<Assessment> {
    let keyed: Keyed;
    try {
      keyed = await this.keyer.key(job, resultOf);
    } catch (error) {
      if (error instanceof MissingInput) return { status: 'stale', reason: error.message };
      throw error;
    }
    if (keyed.key === undefined) {
      const { changes, seconds } = this.#comparison(job, keyed);
      const parents = listed(job.parents.filter((parent) => !resultOf(parent)).map(nameOf), 3);
      return { status: 'waiting', reason: [`waits for ${parents}`, ...(changes ?? [])].join('; '), keyed, seconds };
    }
    const result = this.store.results.current(keyed.key);
    const submission = this.#folders.has(shortKey(keyed.key)) && pendingSubmission(this.store, keyed.key);
    if (submission && (submission.isForced || !isForced)) {
      const { seconds } = this.#comparison(job, keyed);
      return { status: 'stale', reason: `submitted earlier, as ${titleOf(submission)}`, keyed, seconds, submission };
    }
    if (isForced) return unlessLacking(job, { status: 'stale', reason: 'forced', keyed, seconds: result?.seconds });
    const found = result ? await this.#assessStored(job, keyed, result) : this.#assessMiss(job, keyed, keyed.key);
    return found.status === 'cached' ? found : unlessLacking(job, found);
  }

  async #assessStored(job: Job, keyed: Keyed, result: Result): Promise<Assessment> {
    const reason = result.accepted
      ? `accepted by ${result.accepted.by}: ${result.accepted.changes.join('; ')}`
      : 'unchanged';
    const damaged = await this.store.objects.damagedOutput(result);
    if (damaged === undefined) return { status: 'cached', reason, keyed, result };
    const { seconds } = result;
    if (!this.store.results.isEvicted(result)) {
      return { status: 'stale', reason: `its stored output "${damaged}" is damaged or missing`, keyed, seconds };
    }
    const gone = `its outputs were ${this.store.results.howEvicted(result)}`;
    if (this.#wanted.has(job)) return { status: 'stale', reason: `${gone}, and are needed again`, keyed, seconds };
    return { status: 'cached', reason: `${reason}; ${gone}`, keyed, result, isEvicted: true };
  }

  #assessMiss(job: Job, keyed: Keyed, key: string): Assessment {
    const { changes, seconds, isOwn } = this.#comparison(job, keyed);
    const reasons = isOwn
      ? [...(changes ?? [])]
      : [changes?.length ? `new variant: ${changes.join('; ')}` : 'never run'];
    const latest = this.ledger.get(slotOf(job));
    const holder = this.store.claims.holder(shortKey(key));
    if (holder && holder !== this.store.claims.me) reasons.push(`running now in ${this.store.claims.describe(holder)}`);
    else if (latest?.attempt === key) {
      if (!isOwn) reasons.pop();
      reasons.push(
        latest.failure
          ? `the last attempt failed: ${latest.failure.split('\n')[0]}`
          : 'the last attempt did not finish',
      );
    }
    return { status: 'stale', reason: reasons.join('; ') || 'its result is no longer in the store', keyed, seconds };
  }

  /** With the job's last result or, failing that, with that of the variant most like it. */
  #comparison(job: Job, keyed: Keyed): { changes?: string[]; seconds?: number; isOwn?: boolean } {
    const nearest = this.ledger.nearest(slotOf(job));
    const earlier = nearest?.result ? this.store.results.byId(nearest.result) : undefined;
    if (!earlier) return {};
    const changes = changesSince(earlier, keyed, this.keyer.sourcesOf(keyed)).map(({ words }) => words);
    if (changes.length > 6) changes.splice(5, Infinity, `${changes.length - 5} more changes`);
    return { changes, seconds: earlier.seconds, isOwn: nearest === this.ledger.get(slotOf(job)) };
  }
}
