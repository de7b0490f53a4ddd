/** What the machine has, and what is still free. */
import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import type { Allocation } from '../execute/workspace.js';
import type { Job } from '../expand/job.js';
import { unlessMissing } from '../files.js';
import type { Site } from '../read/site.js';

export interface Machine {
  readonly cpus: number;
  readonly memory: number;
  /** As CUDA_VISIBLE_DEVICES names them. */
  readonly gpus: readonly string[];
}

/** A container's quota, which Node 20 does not heed. */
function cpuQuota(): number {
  const [quota, period] = unlessMissing(() => readFileSync('/sys/fs/cgroup/cpu.max', 'utf8'))?.split(' ') ?? [];
  return Math.ceil(Number(quota) / Number(period)) || Number.POSITIVE_INFINITY;
}

export function machineCpus(): number {
  return Math.min(availableParallelism(), cpuQuota());
}

async function findGpus(): Promise<string[]> {
  const visible = process.env.CUDA_VISIBLE_DEVICES;
  if (visible !== undefined)
    return visible
      .split(',')
      .map((id) => id.trim())
      .filter((id) => id !== '' && id !== '-1');
  const { execa } = await import('execa');
  const { stdout, failed } = await execa('nvidia-smi', ['--query-gpu=index', '--format=csv,noheader'], {
    reject: false,
    timeout: 30_000,
  });
  return failed
    ? []
    : stdout
        .split('\n')
        .map((id) => id.trim())
        .filter((id) => id !== '');
}

export async function inspectMachine({ capacity }: Site, needsGpus: boolean): Promise<Machine> {
  return {
    cpus: capacity.cpus ?? machineCpus(),
    memory: capacity.memory ?? Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY),
    gpus: capacity.gpus ?? (needsGpus ? await findGpus() : []),
  };
}

/** Takes a share of the free cores, instead of a number of them. */
export function isElastic({ stage: { work }, resources }: Job): boolean {
  return work.kind !== 'command' && work.definition.parallel === true && resources.cpus === undefined;
}

/** Neither says how many cores it needs nor is known to use many. */
export function isLight(job: Job): boolean {
  return job.resources.cpus === undefined && !isElastic(job);
}

export interface Grant extends Allocation {
  readonly devices: readonly string[];
  /** The cores that it counts for, which is under one when `--jobs` allows more jobs than there are cores. */
  readonly weight: number;
  readonly memory: number;
}

const ROUNDING = 1e-6;

export class Capacity {
  #cpus: number;
  #memory: number;
  #slots: number;
  readonly #busyGpus = new Set<string>();
  readonly #lightWeight: number;

  constructor(
    readonly machine: Machine,
    jobs: number | undefined,
  ) {
    this.#cpus = machine.cpus;
    this.#memory = machine.memory;
    this.#slots = jobs ?? Number.POSITIVE_INFINITY;
    this.#lightWeight = Math.min(1, machine.cpus / (jobs ?? 1));
  }

  get isFull(): boolean {
    return this.#slots === 0 || this.#cpus + ROUNDING < this.#lightWeight;
  }

  /** Whether the job could start if nothing else ran. */
  fits({ resources: { gpus = 0, memory = 0 } }: Job): boolean {
    return gpus <= this.machine.gpus.length && memory <= this.machine.memory;
  }

  #weightOf(job: Job, rivals: number): number {
    if (isLight(job)) return this.#lightWeight;
    if (!isElastic(job)) return Math.min(job.resources.cpus ?? 1, this.machine.cpus);
    return Math.max(1, Math.floor((this.#cpus + ROUNDING) / Math.min(rivals, this.#slots)));
  }

  /** `rivals` counts the ready jobs that want many cores, this one among them. Says what is lacking, if anything is. */
  take(job: Job, rivals: number): Grant | 'cpus' | 'other' {
    const { gpus: count = 0, memory = 0 } = job.resources;
    const gpus = this.machine.gpus.filter((id) => !this.#busyGpus.has(id)).slice(0, count);
    if (gpus.length < count || memory > this.#memory) return 'other';
    const weight = this.#weightOf(job, rivals);
    if (weight > this.#cpus + ROUNDING) return 'cpus';
    this.#cpus -= weight;
    this.#memory -= memory;
    this.#slots--;
    for (const id of gpus) this.#busyGpus.add(id);
    return { cpus: Math.ceil(weight), gpus: count, devices: gpus, weight, memory };
  }

  release({ weight, memory, devices }: Grant): void {
    this.#cpus += weight;
    this.#memory += memory;
    this.#slots++;
    for (const id of devices) this.#busyGpus.delete(id);
  }
}
