/** Runs jobs on this machine, each alone in a session. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { statOf } from '../files.js';
import { formatDuration } from '../units.js';
import { BASH, jobEnvironment, type Variables } from './environment.js';
import type { Ending, Executor, Launch } from './executor.js';
import { type Exit, Launcher } from './launcher.js';
import { machineFacts } from './machine.js';
import {
  endOf,
  type Family,
  killFamily,
  lastProcessId,
  membersOf,
  processInfo,
  readsFromPipe,
  signalAll,
  signalFamily,
  signalIn,
} from './processes.js';
import type { Allocation } from './workspace.js';
import { JOB_FILES } from './wrapper.js';

const REAPER = fileURLToPath(new URL('./reap.js', import.meta.url));
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const markOf = (folder: string): string => `GRAFTLINE_JOB=${folder}`;

/** Resolves when no process on this machine is left of an earlier attempt. */
export function endProcessesOf(folder: string): Promise<void> {
  return killFamily({ mark: markOf(folder), script: `${folder}/${JOB_FILES.wrapper}` });
}

export interface Start extends Pick<Launch, 'stop' | 'kill'> {
  readonly folder: string;
  readonly environment: Variables;
  /** Seconds after which it is stopped. */
  readonly time?: number;
}

export class LocalExecutor implements Executor {
  readonly watchEveryMs = 200;
  readonly #run = randomUUID();
  /** Waits for a line from this process. If the pipe closes without one, the runner was killed, and so are its jobs. */
  readonly #guardian = spawn(
    BASH,
    ['--norc', '-c', 'read -r || exec "$@"', 'guardian', process.execPath, REAPER, `GRAFTLINE_RUN=${this.#run}`],
    { detached: true, env: {}, stdio: ['pipe', 'ignore', 'ignore'] },
  );
  readonly #guardianEnd = endOf(this.#guardian);
  /** The launchers that have no job, by the environment that they give. */
  readonly #idle = new Map<string, Launcher[]>();

  /** `grace` is how many seconds a job has to save. */
  constructor(readonly grace: number) {}

  async takeOver({ workspace }: Launch): Promise<boolean> {
    await endProcessesOf(workspace.folder);
    return false;
  }

  async run({ workspace: { folder, job }, allocation, stop, kill }: Launch): Promise<Ending> {
    const environment = jobEnvironment(job.stage.work.kind, job.stage.secrets);
    const ending = await this.start({ folder, environment, time: job.resources.time, stop, kill });
    return { ...ending, facts: machineFacts(allocation as Allocation) };
  }

  /** A cluster's node comes in here, with the folder alone. */
  async start(start: Start): Promise<Ending> {
    const began = process.uptime();
    const id = JSON.stringify(start.environment);
    const idle = this.#idle.get(id) ?? [];
    this.#idle.set(id, idle);
    let launcher = idle.pop();
    if (!launcher?.isOpen) launcher = new Launcher({ ...start.environment, GRAFTLINE_RUN: this.#run });
    try {
      const ending = await this.#supervise(launcher, start);
      // It has had the signals that stopped its job, so its own end may be on the way.
      if (ending.failure) await launcher.close();
      else idle.push(launcher);
      return { ...ending, seconds: Math.round((process.uptime() - began) * 1000) / 1000 };
    } catch (error) {
      // What is left in its session would pass for the next job's.
      await launcher.close();
      throw error;
    }
  }

  async #supervise(launcher: Launcher, { folder, time, stop, kill }: Start): Promise<Ending> {
    const [started, after] = [process.uptime(), lastProcessId()];
    const family: Family = { mark: markOf(folder), leader: launcher.pid };
    const timers: NodeJS.Timeout[] = [];
    let failure: string | undefined;
    let exit: Exit | undefined;
    const send = (signal: NodeJS.Signals): void => {
      // The launcher may be yet to start it.
      if (!signalFamily(family, signal) && !exit) timers.push(setTimeout(send, 5, signal));
    };
    const killAll = (): void => send('SIGKILL');
    const stopAll = (why: string): void => {
      if (failure) return;
      failure = why;
      send('SIGTERM');
      timers.push(setTimeout(killAll, this.grace * 1000));
    };
    const interrupt = (): void => stopAll('interrupted');
    stop.addEventListener('abort', interrupt);
    kill.addEventListener('abort', killAll);
    if (time && time * 1000 <= LONGEST_TIMER_MS) {
      const why = `it ran past its limit of ${formatDuration(time)}; raise "resources: {time: ...}"`;
      timers.push(setTimeout(() => stopAll(why), time * 1000));
    }
    try {
      exit = await launcher.run(folder);
      if (failure) {
        // The shell dies at once, while the program that it started may still be saving.
        const deadline = Date.now() + this.grace * 1000;
        while (membersOf(family).length > 0 && !kill.aborted && Date.now() < deadline) await sleep(20);
        await killFamily(family);
        return { failure };
      }
      const isBrief = process.uptime() - started < 1;
      const isAlone = isBrief && membersOf({ ...family, after }).length === 0;
      const ending = isAlone ? {} : await this.#endStragglers(family, stop);
      if ('failure' in exit) return exit;
      // A wrapper that lives to pass on such a code has written its status.
      const signal = signalIn(exit.code);
      if (signal && !statOf(`${folder}/${JOB_FILES.status}`)?.size) return { failure: `it was killed by ${signal}` };
      return { ...ending, failure: failure ?? ending.failure };
    } finally {
      for (const timer of timers) clearTimeout(timer);
      stop.removeEventListener('abort', interrupt);
      kill.removeEventListener('abort', killAll);
    }
  }

  /** Bash does not wait for `> >(gzip > "$out")`. What reads a pipe may finish; all else is ended at once. */
  async #endStragglers(family: Family, stop: AbortSignal): Promise<Ending> {
    if (membersOf(family).length === 0) return {};
    const deadline = Date.now() + this.grace * 1000;
    let warning: string | undefined;
    while (Date.now() < deadline && !stop.aborted) {
      // The first wait also lets those go that were about to.
      await sleep(20);
      const members = membersOf(family);
      if (members.length === 0) return { warning };
      const background = members.filter((pid) => !readsFromPipe(pid, members) && processInfo(pid));
      if (background.length > 0) warning = 'it left processes running in the background, which were ended';
      signalAll(background, 'SIGKILL');
    }
    await killFamily(family);
    return {
      failure: stop.aborted
        ? 'interrupted'
        : 'it ended while a process of its own was still reading from a pipe; end the command with "wait"',
    };
  }

  async close(): Promise<void> {
    this.#guardian.stdin?.on('error', () => undefined).end('\n');
    await Promise.all([this.#guardianEnd, ...[...this.#idle.values()].flat().map((launcher) => launcher.close())]);
  }
}
