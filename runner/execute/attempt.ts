/** One attempt at a job whose key has been claimed: prepare, run, judge, publish. */
import { copyFileSync, existsSync, linkSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { messageOf } from '../errors.js';
import type { Job } from '../expand/job.js';
import { remove } from '../files.js';
import type { Keyed, Keyer } from '../key/keyer.js';
import { fileNameOf } from '../read/model.js';
import type { Site } from '../read/site.js';
import type { Json } from '../stage.js';
import { isDamage } from '../store/database.js';
import { DISK_FULL, hasNoRoom, isFullDisk } from '../store/disk.js';
import { shortKey } from '../store/layout.js';
import { type Harvest, harvest } from '../store/objects.js';
import { MANIFEST_FORMAT, type Result, resultOf, type StoredOutput } from '../store/results.js';
import { listed } from '../words.js';
import { maskSecrets, secretsOf } from './environment.js';
import type { Ending, Executor, Launch, QueueNotice } from './executor.js';
import type { StageEvent } from './stage-job.js';
import { ChangedSupply, faultAfterJob, isLinked } from './supplies.js';
import type { Sweeper } from './sweeper.js';
import { LineFollower, lastLines } from './tail.js';
import { faultInExit, faultInOutputs, hintOfFolder, readMetrics, undeclaredFiles } from './verdict.js';
import { type Allocation, Workspace } from './workspace.js';

export interface Failure {
  readonly message: string;
  /** The end of the log, and the folder to look into, unless the message says it all. */
  readonly log?: readonly string[];
  readonly folder?: string;
  readonly hint?: string;
}

export interface AttemptContext {
  readonly keyer: Keyer;
  readonly site: Site;
  readonly executor: Executor;
  readonly sweeper: Sweeper;
  /** As the store names it. */
  readonly pipeline: string;
  readonly stop: AbortSignal;
  readonly kill: AbortSignal;
}

export type Notice = Extract<StageEvent, { type: 'progress' | 'warning' }> | QueueNotice;

/**
 * Beside a result or a failure: the job was left to the cluster, with words on how it stands; or it came back from
 * there unfinished, to a run that does not submit it.
 */
export type Upshot = Result | Failure | { readonly left: string } | 'returned';

/** The store takes a second name of each file, where the file system has such, and leaves the first. */
function withSpareLinks({ content, files }: Harvest, prefix: string): Harvest {
  const spare = (file: string, index: number): string => {
    try {
      linkSync(file, `${prefix}-${index}`);
      return `${prefix}-${index}`;
    } catch {
      return file;
    }
  };
  return { content, files: files.map(spare) };
}

export class Attempt {
  readonly workspace: Workspace;
  readonly #secrets: Readonly<Record<string, string>>;
  readonly #facts: Record<string, Json> = {};
  #error: Extract<StageEvent, { type: 'error' }> | undefined;
  /** The job is known to be over, so a cluster's hold on the folder may be given up. */
  #hasEnded = false;

  constructor(
    readonly context: AttemptContext,
    readonly job: Job,
    readonly keyed: Keyed & { readonly key: string },
    readonly notify: (notice: Notice) => void,
    /** Called when the job has ended well, and needs its cores no longer. */
    readonly beforePublishing: () => Promise<void>,
  ) {
    this.workspace = new Workspace(context.keyer.store.layout.work(keyed.key), job, keyed);
    this.#secrets = secretsOf(job.stage.secrets);
  }

  /**
   * Throws ChangedSupply, with nothing run, if a source was edited after the job was keyed. Without an allocation, it
   * only follows a job that an earlier run submitted.
   */
  async run(allocation: Allocation | undefined, isForced: boolean): Promise<Upshot> {
    const { workspace, notify } = this;
    const { keyer, site, executor, stop, kill } = this.context;
    let launch: Launch = { workspace, allocation, isForced, earlier: { count: 0, seconds: 0 }, stop, kill, notify };
    try {
      const wasThere = workspace.exists;
      let isPrepared = wasThere && (await executor.takeOver(launch));
      if (wasThere && !isPrepared) workspace.clear(isForced ? [] : ['checkpoint']);
      for (; ; isPrepared = false) {
        if (!isPrepared) {
          if (!allocation) return 'returned';
          await workspace.prepare(keyer, allocation, site);
          if (stop.aborted) return { message: 'interrupted' };
        }
        const ending = await this.#execute(launch);
        if (ending.left) return ending.failure ? { message: ending.failure } : { left: ending.left };
        this.#hasEnded = true;
        const fault = await this.#faultAfter(ending);
        if (fault) return this.#failure(fault);
        if (!ending.again) return await this.beforePublishing().then(() => this.#publish(ending));
        workspace.clear(['checkpoint', 'log']);
        launch = { ...launch, earlier: ending.again };
      }
    } catch (error) {
      if (isDamage(error) || (error instanceof ChangedSupply && error.supply.from.kind === 'source')) throw error;
      if (error instanceof ChangedSupply) return { message: `${error.message}; run again to rebuild it` };
      return isFullDisk(error) ? { message: DISK_FULL } : this.#failure(messageOf(error));
    }
  }

  async #execute(launch: Launch): Promise<Ending> {
    const { executor } = this.context;
    this.#hasEnded = false;
    this.#error = undefined;
    const events = this.job.stage.work.kind === 'command' ? undefined : new LineFollower(this.workspace.path('events'));
    const timer = events && setInterval(() => this.#readEvents(events), executor.watchEveryMs);
    const ending = await executor.run(launch).finally(() => clearInterval(timer));
    if (events && !ending.left) this.#readEvents(events);
    if (ending.warning) this.notify({ type: 'warning', message: ending.warning });
    return ending;
  }

  /** Gives the reason why the job failed, if it did. */
  async #faultAfter(ending: Ending): Promise<string | undefined> {
    const { workspace } = this;
    const { keyer } = this.context;
    if (ending.isTainted) remove(workspace.path('checkpoint'));
    for (const supply of this.keyed.inputs) {
      const fault = await faultAfterJob(supply, workspace.pathOfInput(supply), keyer);
      // The checkpoint may have been made from the other bytes too.
      if (fault && isLinked(supply)) remove(workspace.path('checkpoint'));
      if (fault) return fault;
    }
    // Many programs exit with 0 after a write that failed.
    if (hasNoRoom(workspace.folder)) return DISK_FULL;
    if (ending.failure || ending.again) return ending.failure;
    // After a requeue, the events may hold the error of an earlier start.
    const inExit = faultInExit(workspace);
    const fault = inExit ? (this.#error?.message ?? inExit) : faultInOutputs(workspace);
    const undeclared = fault ? [] : undeclaredFiles(workspace, []);
    if (undeclared.length > 0) {
      this.notify({
        type: 'warning',
        message: `it names ${listed(undeclared)}, which it cannot see; if it should, add that to "files"`,
      });
    }
    return fault;
  }

  #readEvents(events: LineFollower): void {
    // Only the latest counts: a job that another run submitted has hours of them.
    let progress: Notice | undefined;
    for (const line of events.newLines()) {
      let event: StageEvent;
      try {
        event = JSON.parse(line, (_, value) => (typeof value === 'string' ? this.#masked(value) : value));
      } catch {
        // A line that a full disk cut short.
        continue;
      }
      if (event.type === 'provenance') Object.assign(this.#facts, event.facts);
      else if (event.type === 'error') this.#error = event;
      else if (event.type === 'progress') progress = event;
      else this.notify(event);
    }
    if (progress) this.notify(progress);
  }

  #masked(text: string): string {
    return maskSecrets(text, Object.values(this.#secrets));
  }

  #failure(fault: string): Failure {
    const { workspace } = this;
    const message = this.#masked(fault);
    if (this.#hasEnded) remove(workspace.path('submission'));
    if (this.job.stage.secrets.length > 0)
      for (const name of ['events', 'metrics', 'errors'] as const) remove(workspace.path(name));
    if (this.#error?.isInputError || fault === 'interrupted' || !existsSync(workspace.path('log'))) return { message };
    const log = lastLines(workspace.path('log'), 15);
    const undeclared = undeclaredFiles(workspace, log);
    const hint =
      undeclared.length > 0
        ? `a job sees only the files that it declares; add "files: [${undeclared.join(', ')}]"`
        : hintOfFolder(workspace, log);
    return { message, log, hint, folder: workspace.folder };
  }

  async #publish({ seconds = 0, facts, isCollected }: Ending): Promise<Result> {
    const { workspace, job, keyed } = this;
    const { keyer, pipeline } = this.context;
    const { objects, results, layout, claims } = keyer.store;
    const metrics = readMetrics(workspace.path('metrics'), Object.values(this.#secrets));
    // A cluster job's folder stays whole to the end, so that a run that dies now can collect it again.
    const spares = isCollected ? mkdtempSync(`${workspace.folder}/spares-`) : undefined;
    const harvests = new Map<string, Harvest>();
    const outputs: Record<string, StoredOutput> = {};
    for (const [name, path] of Object.entries(workspace.outputs)) {
      const harvested = await harvest(path, spares ?? workspace.folder);
      harvests.set(name, spares ? withSpareLinks(harvested, `${spares}/${harvests.size}`) : harvested);
      outputs[name] = { fileName: fileNameOf(job.stage.outputs, name), content: harvested.content };
    }
    if (claims.holder(shortKey(keyed.key)) !== claims.me) throw new Error('another run took this job over');
    const result = resultOf({
      format: MANIFEST_FORMAT,
      key: keyed.key,
      parts: keyed.parts,
      origin: { pipeline, stage: job.stage.name, variant: job.variant },
      sources: keyer.sourcesOf(keyed),
      outputs,
      metrics,
      created: new Date().toISOString(),
      seconds,
      provenance: { ...facts, ...this.#facts },
    });
    mkdirSync(layout.result(result), { recursive: true });
    for (const [name, harvested] of harvests) await objects.store(result, name, harvested, seconds > 5);
    (spares ? copyFileSync : renameSync)(workspace.path('log'), `${layout.result(result)}.log`);
    results.writeManifest(result);
    this.#tidy();
    return result;
  }

  #tidy(): void {
    try {
      this.context.sweeper.discard(this.workspace.folder);
    } catch (error) {
      this.notify({ type: 'warning', message: `its folder could not be removed: ${messageOf(error)}` });
    }
  }
}
