/** Stand-ins for `sbatch`, `squeue` and `scancel` that only keep files. The test plays the cluster. */
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { until } from '../runner/rig.js';
import { ClusterRig } from './cluster-rig.js';

/** Each notes its call, and then runs the test's own bash for it, if there is any. */
const PROGRAMS = {
  sbatch: `
    id=$(wc -l < sbatch.calls); printf '%s\\n' "$@" > $id.arguments; cat > $id.script
    accept() { echo PENDING > $id.new; mv $id.new $id.state; }
    source sbatch.does; accept; echo $id`,
  squeue: `
    source squeue.does
    for file in *.state; do
      id=$(basename $file .state); read -r state < $file || continue
      echo "$id|$state|node1|None|$(sed -n 's/^--job-name=//p' $id.arguments)"
    done`,
  scancel: 'for id; do echo CANCELLED > $id.state; done',
};

export class StandIn extends ClusterRig {
  constructor(pipeline: string, slurm = '') {
    super(pipeline, `poll: 1s, ${slurm}`);
    for (const [name, text] of Object.entries(PROGRAMS)) {
      this.write(`bin/${name}`, `#!/bin/bash\ncd ${this.control}; echo "$*" >> ${name}.calls\n${text}\n`, 0o755);
      this.does(name, '');
    }
    this.env.PATH = `${this.path('bin')}:${process.env.PATH}`;
  }

  #put(name: string, text: string): void {
    writeFileSync(join(this.control, 'new'), text);
    renameSync(join(this.control, 'new'), join(this.control, name));
  }

  does(program: string, bash: string): void {
    this.#put(`${program}.does`, bash);
  }

  /** Without a state, the queue forgets the job. */
  list(id: number, state?: string): void {
    if (state) this.#put(`${id}.state`, `${state}\n`);
    else rmSync(join(this.control, `${id}.state`));
  }

  accepted(id: number): Promise<void> {
    return until(() => existsSync(join(this.control, `${id}.state`)), `job ${id}`);
  }

  /** Waits until the run has surely had the answers to this many more queries. */
  queried(times: number): Promise<void> {
    const enough = this.notes('squeue.calls').length + times + 1;
    return until(() => this.notes('squeue.calls').length >= enough, 'queries');
  }

  argument(id: number, name: string): string {
    const line = this.notes(`${id}.arguments`).findLast((each) => each.startsWith(`--${name}=`));
    return line?.slice(name.length + 3) ?? '';
  }

  /** The folder that the run and the node share for this submission. */
  exchange(id: number): string {
    return dirname(this.argument(id, 'output'));
  }

  /** Runs the batch script as a node would. The queue's state is left to the test. */
  async play(id: number, restarts = 0): Promise<number | undefined> {
    const env = { ...this.env, SLURM_JOB_ID: String(id), SLURM_RESTART_COUNT: String(restarts) };
    const file = `${this.exchange(id)}/slurm.log`;
    const stdout = existsSync(dirname(file)) ? { file, append: true } : 'ignore';
    return (await execa('sh', [join(this.control, `${id}.script`)], { env, stdout, reject: false })).exitCode;
  }

  async complete(id: number): Promise<void> {
    await this.accepted(id);
    await this.play(id);
    this.list(id, 'COMPLETED');
  }

  /** Hides a file, as a slow network file system would. Gives what shows it again. */
  hide(path: string): () => void {
    const hidden = join(this.control, `hidden-${readdirSync(this.control).length}`);
    renameSync(path, hidden);
    return () => renameSync(hidden, path);
  }

  get submissions(): number {
    return this.notes('sbatch.calls').length;
  }
}
