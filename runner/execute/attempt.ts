/** One attempt at a job whose key has been claimed: prepare, run, judge, publish. */
import { mkdirSync, renameSync } from 'node:fs';
import { cpus } from 'node:os';
import { messageOf } from '../errors.js';
import type { Job } from '../expand/job.js';
import type { Keyed, Keyer } from '../key/keyer.js';
import { fileNameOf } from '../read/model.js';
import type { Site } from '../read/site.js';
import type { Json, Metrics } from '../stage.js';
import { isDamage } from '../store/database.js';
import { DISK_FULL, hasNoRoom, isFullDisk } from '../store/disk.js';
import { remove, shortKey } from '../store/layout.js';
import { type Harvest, harvest } from '../store/objects.js';
import { MANIFEST_FORMAT, type Result, resultOf, type StoredOutput } from '../store/results.js';
import { VERSION } from '../version.js';
import { listed } from '../words.js';
import { maskSecrets, secretsOf, startingEnvironment, userEnvironment } from './environment.js';
import type { Executor } from './executor.js';
import type { StageEvent } from './stage-job.js';
import { ChangedSupply, faultAfterJob, isLinked } from './supplies.js';
import type { Sweeper } from './sweeper.js';
import { LineFollower, lastLines } from './tail.js';
import { faultInExit, faultInOutputs, readMetrics, undeclaredFiles } from './verdict.js';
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

export type Notice = Extract<StageEvent, { type: 'progress' | 'warning' }>;

let machine: Record<string, Json> | undefined;

function machineFacts(): Record<string, Json> {
  const { version: node, platform, arch } = process;
  machine ??= { graftline: VERSION, node, system: `${platform} ${arch}`, processor: cpus()[0]?.model ?? 'unknown' };
  return machine;
}

export class Attempt {
  readonly workspace: Workspace;
  readonly #secrets: Readonly<Record<string, string>>;
  readonly #facts: Record<string, Json> = {};
  #error: Extract<StageEvent, { type: 'error' }> | undefined;

  constructor(
    readonly context: AttemptContext,
    readonly job: Job,
    readonly keyed: Keyed & { readonly key: string },
    readonly notify: (notice: Notice) => void,
  ) {
    this.workspace = new Workspace(context.keyer.store.layout.work(keyed.key), job, keyed);
    this.#secrets = secretsOf(job.stage.secrets);
  }

  /** Throws ChangedSupply, with nothing run, if a source was edited after the job was keyed. */
  async run(allocation: Allocation, isForced: boolean): Promise<Result | Failure> {
    const { workspace } = this;
    const { keyer, site, executor, stop } = this.context;
    try {
      if (workspace.exists) {
        await executor.clear(workspace.folder);
        workspace.clear(!isForced);
      }
      await workspace.prepare(keyer, allocation, site);
      if (stop.aborted) return { message: 'interrupted' };
      const started = performance.now();
      const fault = await this.#execute();
      if (fault) return this.#failure(fault);
      const seconds = Math.round(performance.now() - started) / 1000;
      const result = await this.#publish(readMetrics(workspace, Object.values(this.#secrets)), seconds, allocation);
      this.#tidy();
      return result;
    } catch (error) {
      if (isDamage(error) || (error instanceof ChangedSupply && error.supply.from.kind === 'source')) throw error;
      if (error instanceof ChangedSupply) return { message: `${error.message}; run again to rebuild it` };
      return isFullDisk(error) ? { message: DISK_FULL } : this.#failure(messageOf(error));
    }
  }

  /** Gives the reason why the job failed, if it did. */
  async #execute(): Promise<string | undefined> {
    const { workspace, job } = this;
    const { keyer, executor, stop, kill } = this.context;
    const { kind } = job.stage.work;
    const environment = kind === 'built-in' ? userEnvironment() : { ...startingEnvironment(), ...this.#secrets };
    const events = kind === 'command' ? undefined : new LineFollower(workspace.path('events'));
    const timer = events && setInterval(() => this.#readEvents(events), 200);
    const launch = { folder: workspace.folder, environment, resources: job.resources, stop, kill };
    const ending = await executor.run(launch).finally(() => clearInterval(timer));
    if (events) this.#readEvents(events);
    if (ending.warning) this.notify({ type: 'warning', message: ending.warning });
    for (const supply of this.keyed.inputs) {
      const fault = await faultAfterJob(supply, workspace.pathOfInput(supply), keyer);
      // The checkpoint may have been made from the other bytes too.
      if (fault && isLinked(supply)) remove(workspace.path('checkpoint'));
      if (fault) return fault;
    }
    // Many programs exit with 0 after a write that failed.
    if (hasNoRoom(workspace.folder)) return DISK_FULL;
    const fault = ending.failure ?? this.#error?.message ?? faultInExit(workspace) ?? faultInOutputs(workspace);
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
      else this.notify(event);
    }
  }

  #masked(text: string): string {
    return maskSecrets(text, Object.values(this.#secrets));
  }

  #failure(fault: string): Failure {
    const { workspace } = this;
    const message = this.#masked(fault);
    if (this.job.stage.secrets.length > 0)
      for (const name of ['events', 'metrics', 'errors'] as const) remove(workspace.path(name));
    if (this.#error?.isInputError || fault === 'interrupted') return { message };
    const log = lastLines(workspace.path('log'), 15);
    const undeclared = undeclaredFiles(workspace, log);
    const hint =
      undeclared.length > 0
        ? `a job sees only the files that it declares; add "files: [${undeclared.join(', ')}]"`
        : undefined;
    return { message, log, hint, folder: workspace.folder };
  }

  async #publish(metrics: Metrics, seconds: number, allocation: Allocation): Promise<Result> {
    const { workspace, job, keyed } = this;
    const { keyer, pipeline } = this.context;
    const { objects, results, layout, claims } = keyer.store;
    const harvests = new Map<string, Harvest>();
    const outputs: Record<string, StoredOutput> = {};
    for (const [name, path] of Object.entries(workspace.outputs)) {
      const harvested = await harvest(path, workspace.folder);
      harvests.set(name, harvested);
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
      provenance: { ...machineFacts(), cpus: allocation.cpus, gpus: allocation.gpus.length, ...this.#facts },
    });
    mkdirSync(layout.result(result), { recursive: true });
    for (const [name, harvested] of harvests) await objects.store(result, name, harvested, seconds > 5);
    renameSync(workspace.path('log'), `${layout.result(result)}.log`);
    results.writeManifest(result);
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
