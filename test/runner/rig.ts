/** A project in a scratch folder, driven through the real command line, with commands that a test holds and releases. */
import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { processInfo } from '../../runner/execute/processes.js';
import { jobName } from '../../runner/expand/job.js';
import type { Metrics } from '../../runner/stage.js';
import { scratch } from '../stages/harness.js';

export const MAIN = fileURLToPath(new URL('../../runner/cli/main.js', import.meta.url));
export const REPOSITORY = fileURLToPath(new URL('../../../', import.meta.url));

export interface JobReport {
  stage: string;
  variant: Record<string, string>;
  status: string;
  reason: string;
  outputs: Record<string, string>;
  metrics: Metrics;
  seconds?: number;
  accepted?: { changes: string[] };
}

/** What `run --json` or `status --json` gave. Jobs go by names such as `train[seed=1]`. */
export class Report {
  readonly jobs: Map<string, JobReport>;

  constructor(
    stdout: string,
    readonly stderr: string,
  ) {
    this.jobs = new Map(JSON.parse(stdout).jobs.map((job: JobReport) => [jobName(job.stage, job.variant), job]));
  }

  job(name: string): JobReport {
    const job = this.jobs.get(name);
    assert.ok(job, `no job ${name} among ${[...this.jobs.keys()]}`);
    return job;
  }

  with(status: string): string[] {
    return [...this.jobs].filter(([, job]) => job.status === status).map(([name]) => name);
  }

  get ran(): string[] {
    return this.with('ran');
  }

  text(name: string, output = 'out'): string {
    return readFileSync(this.job(name).outputs[output], 'utf8');
  }
}

export async function until(condition: () => unknown, what: string): Promise<void> {
  const deadline = Date.now() + 120_000;
  while (!condition()) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(10);
  }
}

/** Bash, for a stage with `<<: *steered`: says that it got here, and waits to be released. */
export function hold(name: string): string {
  return `echo $$ >> "$T/${name}.reached"; until test -e "$T/${name}.go"; do sleep 0.02; done`;
}

export function isAlive(pid: number): boolean {
  return processInfo(pid) !== undefined;
}

/** Changes a stored file in place, as a careless program might. */
export function damage(path: string, text: string): void {
  const real = realpathSync(path);
  chmodSync(real, 0o644);
  writeFileSync(real, text);
}

export class Rig {
  folder = realpathSync(scratch());
  /** Outside the project; steered commands know it as $T. */
  readonly control = realpathSync(scratch());
  env: Record<string, string | undefined> = {
    GRAFTLINE_ARTIFACTS: undefined,
    GRAFTLINE_SITE: undefined,
    CUDA_VISIBLE_DEVICES: '',
  };

  constructor(pipeline: string, files: Record<string, string> = {}) {
    this.setPipeline(pipeline);
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  /** The text may be indented as a whole. */
  setPipeline(text: string): void {
    const indent = /^\n( *)/.exec(text)?.[1] ?? '';
    const anchor = text.includes('*steered')
      ? `x-steered: &steered {env: {T: ${this.control}}, untracked: [${this.control}]}\n`
      : '';
    this.write('p.yaml', `${anchor + text.replaceAll(`\n${indent}`, '\n').trim()}\n`);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name: string, text: string | Buffer, mode?: number): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
    if (mode) chmodSync(this.path(name), mode);
  }

  edit(from: string, to: string, name = 'p.yaml'): void {
    assert.ok(this.read(name).includes(from), `${name} has no "${from}"`);
    this.write(
      name,
      this.read(name).replaceAll(from, () => to),
    );
  }

  start(...args: string[]) {
    return execa(process.execPath, [MAIN, ...args], {
      cwd: this.folder,
      env: this.env,
      reject: false,
      stdin: 'ignore',
      timeout: 300_000,
    });
  }

  async expect(exitCode: number, ...args: string[]): Promise<{ stdout: string; stderr: string }> {
    const result = await this.start(...args);
    assert.equal(result.exitCode, exitCode, `${result.stderr}\n${result.stdout}`);
    return result;
  }

  async report(exitCode: number, command: string, ...args: string[]): Promise<Report> {
    const { stdout, stderr } = await this.expect(exitCode, command, 'p.yaml', ...args, '--json');
    return new Report(stdout, stderr);
  }

  run(...args: string[]): Promise<Report> {
    return this.report(0, 'run', ...args);
  }

  fail(...args: string[]): Promise<Report> {
    return this.report(1, 'run', ...args);
  }

  status(...args: string[]): Promise<Report> {
    return this.report(0, 'status', ...args);
  }

  /** The message with which a run is refused. */
  async refusal(...args: string[]): Promise<string> {
    return (await this.expect(2, 'run', 'p.yaml', ...args)).stderr;
  }

  /** The lines that steered commands have written to $T/name. */
  notes(name: string): string[] {
    const path = join(this.control, name);
    return existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** Gives the process id of the shell that got there. */
  async reached(name: string, times = 1): Promise<number> {
    await until(() => this.notes(`${name}.reached`).length >= times, `${name} to be reached`);
    return Number(this.notes(`${name}.reached`)[times - 1]);
  }

  release(name: string): void {
    writeFileSync(join(this.control, `${name}.go`), '');
  }
}
