/** Builds a job's private folder: its inputs, its files, and the scripts that run it. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Job } from '../expand/job.js';
import { namesIn, remove } from '../files.js';
import type { Keyed, Keyer, Supply } from '../key/keyer.js';
import { fileNameOf } from '../read/model.js';
import { type Site, withPrelude } from '../read/site.js';
import { fixedVariables, type Variables } from './environment.js';
import type { StageRequest } from './stage-job.js';
import { copySupply, supplyInput } from './supplies.js';
import { JOB_FILES, wrapperScript } from './wrapper.js';

/** What the scheduler gave a job. */
export interface Allocation {
  readonly cpus: number;
  readonly gpus: number;
  /** The GPUs, as CUDA_VISIBLE_DEVICES names them. A cluster chooses them when the job starts. */
  readonly devices?: readonly string[];
  /** Bash that a cluster's node runs before the site's prelude. */
  readonly prelude?: string;
}

export class Workspace {
  /** Where the job starts. With `files: [../lib]` that is one level down, so that the path holds. */
  readonly cwd: string;
  readonly outputs: Readonly<Record<string, string>>;
  readonly #depth: string;

  constructor(
    readonly folder: string,
    readonly job: Job,
    readonly keyed: Keyed,
  ) {
    const levels = [...job.files.keys()].map((name) => name.split('/').filter((part) => part === '..').length);
    this.#depth = '/_'.repeat(levels.reduce((most, level) => Math.max(most, level), 0));
    this.cwd = this.path('run') + this.#depth;
    const { outputs } = job.stage;
    this.outputs = Object.fromEntries(
      Object.keys(outputs).map((name) => [name, `${this.cwd}/${fileNameOf(outputs, name)}`]),
    );
  }

  path(name: keyof typeof JOB_FILES): string {
    return `${this.folder}/${JOB_FILES[name]}`;
  }

  pathOfInput({ name, extension }: Supply): string {
    return `${this.path('inputs')}/${name}${extension}`;
  }

  get exists(): boolean {
    return existsSync(this.folder);
  }

  /** Removes what an earlier attempt left. A submission's record goes first, since it vouches for the rest. */
  clear(keep: readonly (keyof typeof JOB_FILES)[]): void {
    remove(this.path('submission'));
    for (const name of namesIn(this.folder)) {
      if (!keep.some((kept) => JOB_FILES[kept] === name)) remove(`${this.folder}/${name}`);
    }
  }

  async prepare(keyer: Keyer, allocation: Allocation, site: Site): Promise<void> {
    const { stage, settings, env } = this.job;
    const { work } = stage;
    const outputFolders = Object.entries(this.outputs).map(([name, path]) =>
      stage.outputs[name].kind === 'folder' ? path : dirname(path),
    );
    const folders = [...new Set([this.cwd, this.path('home'), ...outputFolders])];
    for (const folder of [this.path('checkpoint'), ...folders]) mkdirSync(folder, { recursive: true });
    const paths = await this.#supply(keyer);

    const given: Variables = {
      GRAFTLINE_CPUS: String(allocation.cpus),
      GRAFTLINE_CHECKPOINT: this.path('checkpoint'),
      ...((allocation.devices || allocation.gpus === 0) && {
        CUDA_VISIBLE_DEVICES: allocation.devices?.join(',') ?? '',
      }),
    };
    const fixed =
      work.kind === 'built-in'
        ? {}
        : {
            ...fixedVariables(this.path('home')),
            OMP_NUM_THREADS: String(allocation.cpus),
            // Otherwise git would find the project's repository above the job's folder.
            GIT_CEILING_DIRECTORIES: this.folder,
          };
    let own: Variables = {};
    if (work.kind === 'command') {
      const inputs = [...this.job.inputs.keys()].map((name) => [
        name,
        paths.get(name) ?? `${this.path('inputs')}/${name}`,
      ]);
      own = {
        ...Object.fromEntries(inputs),
        ...(settings as Variables),
        ...this.outputs,
        GRAFTLINE_METRICS: this.path('metrics'),
      };
      writeFileSync(this.path('command'), `${work.script}\n`);
    } else {
      if (work.kind === 'module') writeFileSync(this.path('module'), work.module.bundle);
      writeFileSync(this.path('request'), JSON.stringify(this.#request(allocation)));
    }
    const script = wrapperScript({
      folder: this.folder,
      cwd: this.cwd,
      folders,
      hasFiles: this.keyed.files.length > 0,
      isCommand: work.kind === 'command',
      site: withPrelude(site, allocation.prelude),
      variables: { ...fixed, ...env, ...given, ...own },
      secrets: stage.secrets,
    });
    writeFileSync(this.path('wrapper'), script, { mode: 0o777 });
  }

  async #supply(keyer: Keyer): Promise<Map<string, string>> {
    const paths = new Map<string, string>();
    for (const [name, input] of this.job.inputs) {
      if ('entries' in input) mkdirSync(`${this.path('inputs')}/${name}`, { recursive: true });
    }
    for (const supply of this.keyed.inputs)
      paths.set(supply.name, await supplyInput(supply, this.pathOfInput(supply), keyer));
    for (const supply of this.keyed.files)
      await copySupply(supply, join(this.path('files') + this.#depth, supply.name), keyer);
    return paths;
  }

  #request({ cpus, gpus }: Allocation): StageRequest {
    const { stage, settings } = this.job;
    const inputs: Record<string, string | string[]> = {};
    for (const [name, { kind }] of this.job.inputs) {
      const own = this.keyed.inputs
        .filter((supply) => supply.name.split('/')[0] === name)
        .map((supply) => this.pathOfInput(supply));
      if (kind === 'gather') inputs[name] = `${this.path('inputs')}/${name}`;
      else inputs[name] = kind === 'list' ? own : own[0];
    }
    return {
      stage: stage.work.kind === 'built-in' ? stage.work.definition.name : undefined,
      inputs,
      settings,
      outputs: this.outputs,
      cpus,
      gpus,
      checkpoint: this.path('checkpoint'),
      knownAs: this.keyed.inputs.map((supply) => [this.pathOfInput(supply), supply.shown]),
    };
  }
}
