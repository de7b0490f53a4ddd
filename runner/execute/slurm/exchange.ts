/**
 * What a run and a compute node tell each other, in a folder of one submission's own. No name is used twice, so
 * neither side can be misled by a network file system's memory of an earlier file.
 */
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { codeOf } from '../../errors.js';
import { linkTarget, namesIn, remove } from '../../files.js';
import type { KeyParts } from '../../key/parts.js';
import type { ToolUser } from '../../key/tools.js';
import type { Site } from '../../read/site.js';
import type { Json } from '../../stage.js';
import { readRecord, writeRecord } from '../submission.js';
import { readFrom } from '../tail.js';
import type { LinkedSource, Listing } from './files.js';

/** All that the node needs beside job.sh. It holds the names of secrets, never their values. */
export interface Order {
  readonly format: 1;
  readonly job: ToolUser;
  readonly site: Pick<Site, 'file' | 'prelude' | 'grace'>;
  /** What the node must find as the key has it. */
  readonly parts: Pick<KeyParts, 'programs' | 'tools'>;
  readonly builtIn?: { readonly name: string; readonly versions: string };
  readonly given: Listing;
  readonly sources: readonly LinkedSource[];
  readonly outputs: readonly string[];
  readonly cpus: number;
  readonly gpus: number;
  readonly time?: number;
  readonly mostRestarts: number;
}

/** Written by the node when all of the job's processes are gone. */
export interface Report {
  readonly format: 1;
  /** The job was told to stop, so whatever it wrote may be partial. */
  readonly stop?: 'time' | 'signal';
  readonly failure?: string;
  readonly warning?: string;
  readonly isTainted?: boolean;
  readonly hasCheckpoint: boolean;
  readonly made: Listing;
  readonly seconds: number;
  readonly facts: Readonly<Record<string, Json>>;
}

/** The node writes this to Slurm's log at each start. */
export const START_LINE = 'graftline: starting';

/** What slurmstepd writes to the log, and the state that goes with it. The first that fits counts. */
const LAST_WORDS: readonly (readonly [RegExp, string])[] = [
  [/oom[-_]kill event|[Ee]xceeded (job |virtual )?memory limit/, 'OUT_OF_MEMORY'],
  [/CANCELLED AT .* DUE TO TIME LIMIT/, 'TIMEOUT'],
  [/CANCELLED AT .* DUE TO (PREEMPTION|JOB REQUEUE)/, 'PREEMPTED'],
  [/CANCELLED AT .* DUE TO NODE FAILURE/, 'NODE_FAIL'],
  [/CANCELLED AT /, 'CANCELLED'],
];

const WITHDRAWN = 'withdrawn';

export class Exchange {
  readonly path: string;

  constructor(
    readonly folder: string,
    name: string,
  ) {
    this.path = `${folder}/${name}`;
  }

  get log(): string {
    return `${this.path}/slurm.log`;
  }

  /** Listing a folder makes NFS forget that a file was not there. */
  #read<T extends { format: 1 }>(name: string): T | undefined {
    return namesIn(this.path).includes(name) ? readRecord(`${this.path}/${name}`) : undefined;
  }

  readOrder(): Order | undefined {
    return this.#read('order.json');
  }

  writeOrder(order: Order): void {
    mkdirSync(this.path);
    writeRecord(`${this.path}/order.json`, order);
  }

  readReport(): Report | undefined {
    return this.#read('report.json');
  }

  writeReport(report: Report | undefined): void {
    if (report) writeRecord(`${this.path}/report.json`, report);
    else remove(`${this.path}/report.json`);
  }

  /** The id of the Slurm job that has started here, or the mark of a withdrawal. */
  get starter(): string | undefined {
    return linkTarget(`${this.path}/starter`);
  }

  /** Only one Slurm job ever starts here, though it may start again. Making a link is atomic on NFS too. */
  claim(id: string): boolean {
    try {
      symlinkSync(id, `${this.path}/starter`);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    return this.starter === id;
  }

  /** True if the job has not started. It then never will, even if Slurm accepts or starts it later. */
  withdraw(): boolean {
    if (existsSync(this.path) && !this.claim(WITHDRAWN)) return false;
    remove(`${this.path}/order.json`);
    return true;
  }

  /** What Slurm and the node's program have written since the last start. */
  readLog(): string {
    return readFrom(this.log, -16_384).toString().split(START_LINE).at(-1)?.trim() ?? '';
  }

  /** How Slurm ended the job, if it did. The log still says so when the queue has forgotten. */
  stateInLog(): string | undefined {
    const log = this.readLog();
    return LAST_WORDS.find(([pattern]) => pattern.test(log))?.[1];
  }
}
