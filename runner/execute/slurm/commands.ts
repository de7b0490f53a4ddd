/** Slurm's own programs, and what they print. `sacct` is never needed: many sites have it off, and it lags. */
import { userEnvironment, type Variables } from '../environment.js';
import type { Submission } from '../submission.js';

const TIMEOUT_MS = 180_000;

/** Of a surrounding job, or settings that would hide jobs from a query or change how a submission behaves. */
const UNWANTED =
  /^(SLURM_(?!(CONF|CONF_SERVER|CLUSTERS|JWT)$)|SLURMD_|SQUEUE_|SCANCEL_|SBATCH_(WAIT|ARRAY_INX|GET_USER_ENV)$|CUDA_VISIBLE_DEVICES$)/;

export class SlurmError extends Error {
  constructor(
    message: string,
    /** The program is not on this machine. */
    readonly isMissing = false,
  ) {
    super(message);
  }

  /** The controller is busy or away, or the user has as many jobs queued as the site allows. */
  get mayPass(): boolean {
    return /[Tt]imed out|Unable to contact|connection failure|(send|receive) failure|Zero Bytes|standby|temporarily|MaxSubmit|GrpSubmit/.test(
      this.message,
    );
  }
}

interface Call {
  readonly input?: string;
  readonly variables?: Variables;
  readonly signal?: AbortSignal;
}

/** Gives its standard output. What it says on standard error counts only if it fails. */
export async function callSlurm(program: string, words: readonly string[], call: Call = {}): Promise<string> {
  const inherited = Object.entries(userEnvironment()).filter(([name]) => !UNWANTED.test(name));
  const { execa } = await import('execa');
  const result = await execa(program, words, {
    env: { ...Object.fromEntries(inherited), ...call.variables },
    extendEnv: false,
    input: call.input ?? '',
    // Out of reach of Ctrl-C, which would leave it unknown whether a job was accepted or cancelled.
    detached: true,
    cancelSignal: call.signal,
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (!result.failed) return result.stdout;
  if (result.code === 'ENOENT') throw new SlurmError(`${program} is not on this machine's PATH`, true);
  if (result.timedOut) throw new SlurmError(`${program} timed out`);
  const said = result.stderr?.trim().replaceAll(`${program}: error: `, '').split('\n').slice(-4).join('; ');
  throw new SlurmError(`${program}: ${said || `it failed with ${result.signal ?? `exit code ${result.exitCode}`}`}`);
}

/** `--parsable` prints `id` or `id;cluster`, and some sites print more lines around it. */
export function parseAcceptance(output: string): Pick<Submission, 'id' | 'cluster'> {
  const [, id, cluster] = [...output.matchAll(/^[ \t]*(\d+)(?:;(\S+))?[ \t\r]*$/gm)].at(-1) ?? [];
  return { ...(id && { id }), ...(cluster && { cluster }) };
}

/** A job as the queue lists it. */
export interface Sighting {
  readonly id: string;
  readonly state: string;
  readonly reason: string;
  readonly node: string;
}

const clusterOption = (cluster: string | undefined): string[] => (cluster ? [`--clusters=${cluster}`] : []);

/** One query for all the jobs, which share a cluster. By name, since one unknown id among `--jobs` is an error. */
export async function queryQueue(
  jobs: readonly Pick<Submission, 'user' | 'cluster'>[],
  signal?: AbortSignal,
): Promise<Map<string, Sighting>> {
  const users = [...new Set(jobs.map(({ user }) => user))].join();
  const words = ['--noheader', '--all', '--states=all', `--user=${users}`, '--format=%i|%T|%N|%r|%j'];
  const output = await callSlurm('squeue', [...words, ...clusterOption(jobs[0].cluster)], { signal });
  const rows = output.matchAll(/^(\d+)\|(\w+)\|([^|\n]*)\|(.*)\|(graftline-[\w.-]+)$/gm);
  return new Map([...rows].map(([, id, state, node, reason, name]) => [name, { id, state, node, reason }]));
}

export async function cancelJobs(ids: readonly string[], cluster: string | undefined): Promise<void> {
  await callSlurm('scancel', [...clusterOption(cluster), ...ids]);
}
