/**
 * Finds and ends a job's processes. Its process group is not enough: `timeout` starts another group, and daemons
 * another session. So a process belongs to a job if it has the job's mark in its environment or runs its script, or
 * shares a session with one that does. Where there is no /proc, the group is all that can be reached.
 */
import type { ChildProcess } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

export const HAS_PROC = existsSync('/proc/self/stat');

export interface Family {
  /** `NAME=value`, in the environment of the job's processes. */
  readonly mark: string;
  /** Tells a command's shell, which is a fork of the launcher: /proc shows the environment that a program started with. */
  readonly script?: string;
  /** The launcher, which leads the job's session and group, and is no member. */
  readonly leader?: number;
  /** The last id given out before the job began, if that was too short a while ago for ids to have come full circle. */
  readonly after?: number;
}

/** A process may end, or be another user's, at any moment. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Undefined for a process that is gone, or is a zombie. */
export function processInfo(
  pid: number,
): { parent: number; group: number; session: number; start: string } | undefined {
  if (!HAS_PROC)
    return attempt(() => process.kill(pid, 0))
      ? { parent: 0, group: Math.abs(pid), session: pid, start: '0' }
      : undefined;
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  // proc(5): after the name in brackets come state (3), ppid (4), pgrp, session (6), and later starttime (22).
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields) return undefined;
  // The first thread may be a zombie while others (num_threads, 20) are still at work.
  return /[ZX]/.test(fields[0]) && Number(fields[17]) <= 1
    ? undefined
    : { parent: Number(fields[1]), group: Number(fields[2]), session: Number(fields[3]), start: fields[19] };
}

/** The id of the newest process, where the system tells. */
export function lastProcessId(): number | undefined {
  return Number(attempt(() => readFileSync('/proc/sys/kernel/ns_last_pid', 'utf8'))) || undefined;
}

/** The ids that may have been given out since `after`. Trying a few is quicker than listing all. */
function idsAfter(after: number | undefined): number[] {
  const count = after === undefined ? 0 : (lastProcessId() ?? 0) - after;
  if (after === undefined || count <= 0 || count > 100) return readdirSync('/proc').map(Number).filter(Boolean);
  return Array.from({ length: count }, (_, index) => after + 1 + index).filter((pid) => existsSync(`/proc/${pid}`));
}

function isMarked(pid: number, { mark, script }: Family): boolean {
  if (attempt(() => `\0${readFileSync(`/proc/${pid}/environ`, 'utf8')}`)?.includes(`\0${mark}\0`)) return true;
  // Bash keeps the script that it runs open on this descriptor.
  return script !== undefined && attempt(() => readlinkSync(`/proc/${pid}/fd/255`)) === script;
}

/** Process ids, or without /proc the negative id of the group. */
export function membersOf(family: Family): number[] {
  const { leader, after } = family;
  if (!HAS_PROC) return leader && processInfo(-leader) ? [-leader] : [];
  const sessions = new Set([leader]);
  const candidates: { pid: number; session: number }[] = [];
  for (const pid of idsAfter(after)) {
    const session = pid !== leader && pid !== process.pid ? processInfo(pid)?.session : undefined;
    if (!session) continue;
    candidates.push({ pid, session });
    if (!sessions.has(session) && isMarked(pid, family)) sessions.add(session);
  }
  return candidates.filter(({ session }) => sessions.has(session)).map(({ pid }) => pid);
}

/** The signal for which a shell gives this exit code. */
export function signalIn(code: number): string | undefined {
  return code > 128 ? Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0] : undefined;
}

/** Resolves when a child has ended, or could not start. */
export function endOf(child: ChildProcess): Promise<unknown> {
  return new Promise((ended) => child.on('error', ended).on('exit', ended));
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) attempt(() => process.kill(pid, signal));
}

/** Signals each member once: the group in one step, so that no child that is forked meanwhile escapes. False if none. */
export function signalFamily(family: Family, signal: NodeJS.Signals): boolean {
  const members = membersOf(family);
  if (members.length === 0 || !family.leader) return false;
  signalAll([-family.leader, ...members.filter((pid) => processInfo(pid)?.group !== family.leader)], signal);
  return true;
}

/** Whether it, or a member that started it, has a pipe as its input. */
export function readsFromPipe(pid: number, members: readonly number[]): boolean {
  if (attempt(() => readlinkSync(`/proc/${pid}/fd/0`))?.startsWith('pipe:')) return true;
  const parent = processInfo(pid)?.parent;
  return parent !== undefined && members.includes(parent) && readsFromPipe(parent, members);
}

/** Resolves when none of the family is left, and rejects if some cannot be killed. */
export async function killFamily(family: Family): Promise<void> {
  const deadline = Date.now() + 60_000;
  for (let members = membersOf(family); members.length > 0; members = membersOf(family)) {
    if (Date.now() > deadline) throw new Error(`process ${members.join(', ')} of an earlier attempt cannot be ended`);
    signalAll(members, 'SIGKILL');
    await sleep(5);
  }
}
