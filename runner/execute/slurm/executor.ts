/** Runs jobs on a Slurm cluster, over a shared file system. docs/clusters.md says how it behaves. */
import { once } from 'node:events';
import { messageOf } from '../../errors.js';
import { remove } from '../../files.js';
import type { Site } from '../../read/site.js';
import type { Store } from '../../store/store.js';
import { formatDuration } from '../../units.js';
import type { Variables } from '../environment.js';
import type { Ending, Executor, Launch } from '../executor.js';
import { endProcessesOf } from '../local.js';
import { isSubmitted, pendingSubmission, readSubmission, type Submission, titleOf } from '../submission.js';
import { SlurmError } from './commands.js';
import { isSeen, waitFor } from './files.js';
import { Follower, isCancelling } from './follower.js';
import { type Request, requestFor } from './request.js';
import { Submitter } from './submitter.js';
import { judge } from './verdict.js';
import { Watcher } from './watcher.js';

export interface SlurmSetup {
  readonly site: Site;
  readonly store: Store;
  /** Jobs are left to the cluster, and not waited for. */
  readonly detach: boolean;
  readonly stop: AbortSignal;
  readonly kill: AbortSignal;
  readonly warn: (message: string) => void;
}

export class SlurmExecutor implements Executor {
  readonly watchEveryMs: number;
  readonly #watcher: Watcher;
  readonly #submitter: Submitter;
  /** By whether it is the build for GPUs. */
  readonly #engines = new Map<boolean, Promise<unknown>>();

  constructor(readonly setup: SlurmSetup) {
    const { site, store, detach, stop, kill, warn } = setup;
    this.watchEveryMs = site.slurm.poll * 100;
    this.#watcher = new Watcher(
      site.slurm.poll * 1000,
      (message) => warn(`${message}; no job is harmed by that`),
      kill,
    );
    this.#submitter = new Submitter(site, store, this.#watcher, !detach);
    for (const signal of [stop, kill]) signal.addEventListener('abort', () => this.#watcher.askNow());
  }

  #follower(launch: Launch, submission: Submission): Follower {
    return new Follower(launch, submission, this.#watcher, this.setup.site.slurm.fileWait);
  }

  async takeOver(launch: Launch): Promise<boolean> {
    const { workspace, isForced } = launch;
    const submission = readSubmission(workspace.folder);
    if (!submission) return endProcessesOf(workspace.folder).then(() => false);
    // --force starts clean, unless the job was itself forced: then this is the same command again.
    if (pendingSubmission(this.setup.store, workspace.keyed.key as string) && (submission.isForced || !isForced))
      return true;
    const parting = await this.#follower(launch, submission).follow('cancel');
    if ('left' in parting) throw new Error(parting.left);
    remove(workspace.path('submission'));
    return false;
  }

  async run(launch: Launch): Promise<Ending> {
    const { workspace, stop, notify } = launch;
    const { site, detach } = this.setup;
    const request = requestFor(site, workspace.job);
    if (isSubmitted(workspace.folder))
      return this.#collect(launch, readSubmission(workspace.folder) as Submission, request, true);
    if (workspace.folder.includes('\\'))
      return { failure: 'Slurm cannot write a log under a path with a backslash; choose another with --artifacts' };
    const variables = await this.#provideEngine(launch);
    const submission = await this.#submitter.submit(launch, request, variables);
    if (!submission) return { failure: 'interrupted' };
    if (submission instanceof SlurmError) {
      return submission.mayPass
        ? { left: `Slurm has not taken it yet (${submission.message})` }
        : { failure: submission.message };
    }
    const state = `${titleOf(submission)} is submitted`;
    if (detach && !isCancelling(stop)) return { left: state };
    notify({ type: 'queue', state, isRunning: false });
    return this.#collect(launch, submission, request, false);
  }

  async #collect(launch: Launch, submission: Submission, { lines }: Request, isAdopted: boolean): Promise<Ending> {
    const { stop } = launch;
    const { resubmit, fileWait } = this.setup.site.slurm;
    const follower = this.#follower(launch, submission);
    const parting = await follower.follow(this.setup.detach ? 'leave' : 'wait');
    if ('left' in parting) return { left: parting.left, failure: parting.isFailure ? parting.left : undefined };
    const { exchange } = follower;
    const isOld = isAdopted && !parting.wasSeenAtWork;
    const { state } = parting;
    const ending = judge({
      submission: follower.submission,
      exchange,
      state,
      isOld,
      lines,
      mostResubmissions: resubmit,
    });
    if (stop.aborted && (ending.again || state === 'CANCELLED') && !ending.isTainted) return { failure: 'interrupted' };
    const made = ending.failure || ending.again ? undefined : exchange.readReport()?.made;
    if (!made || (await waitFor(() => isSeen(made), fileWait, stop))) return ending;
    const left = `${titleOf(follower.submission)} has ended, but its files are not here as it left them`;
    if (stop.aborted) return { left };
    // The first run to give up keeps the job for the next, in case the files are only later still.
    return isOld
      ? { again: submission.earlier, warning: `${left}; it starts again` }
      : { left, failure: `${left}, even after ${formatDuration(fileWait)}; run again, or raise "file_wait"` };
  }

  /**
   * Installs the engine here, once: nodes may have no internet, and would all try at once. Gives what keeps a job from
   * falling back to the slow engine, for days, on a node that cannot see it.
   */
  async #provideEngine({ workspace: { job }, notify, stop }: Launch): Promise<Variables> {
    const { work } = job.stage;
    const gpu = Boolean(job.resources.gpus);
    const wanted = job.env.GRAFTLINE_ENGINE ?? process.env.GRAFTLINE_ENGINE;
    if (work.kind !== 'built-in' || !work.definition.engine || (wanted === 'wasm' && !gpu)) return {};
    const { setUpEngine } = await import('../../../stages/index.js');
    const install = (): Promise<unknown> =>
      Promise.race([
        setUpEngine((state) => notify({ type: 'queue', state, isRunning: false }), gpu),
        once(stop, 'abort'),
      ]);
    if (!this.#engines.has(gpu)) this.#engines.set(gpu, install());
    await this.#engines.get(gpu)?.catch((error) => {
      const command = `graftline setup${gpu ? ' --gpu' : ''}`;
      throw new Error(`the engine could not be installed for the nodes (${messageOf(error)}); see "${command}"`);
    });
    return { GRAFTLINE_ENGINE: wanted || 'native' };
  }
}
