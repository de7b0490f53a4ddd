/** Files as two machines see them. One may see them late, and numbers devices in its own way. */
import type { BigIntStats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../../digest.js';
import { walk } from '../../store/hasher.js';

/** The names and sizes of all that is under some paths. */
export interface Listing {
  readonly paths: readonly string[];
  readonly digest: string;
}

/** A large input of the user's, which the job reads in place. */
export interface LinkedSource {
  readonly path: string;
  readonly shown: string;
  readonly stamp: string | undefined;
}

/** Undefined if it cannot be read. */
function describeTree(root: string, describe: (stats: BigIntStats) => string): string | undefined {
  try {
    return sha256([...walk(root)].map(({ path, stats }) => `${path}\0${stats.isFile() && describe(stats)}`).join('\0'));
  } catch {
    return undefined;
  }
}

export function listingOf(paths: readonly string[]): Listing {
  return { paths, digest: sha256(paths.map((path) => describeTree(path, ({ size }) => String(size))).join()) };
}

export function isSeen({ paths, digest }: Listing): boolean {
  return listingOf(paths).digest === digest;
}

/** Differs after any write, even one that was undone. */
export function stampOf(path: string): string | undefined {
  return describeTree(path, ({ size, mtimeNs, ctimeNs }) => `${size}:${mtimeNs}:${ctimeNs}`);
}

export function faultInSources(sources: readonly LinkedSource[]): string | undefined {
  const changed = sources.find(({ path, stamp }) => stampOf(path) !== stamp);
  return changed && `${changed.shown} changed after the job was submitted, so its result was not kept`;
}

/** Gives what `look` gives, as soon as that is something, or when the time is up or the signal has come. */
export async function waitFor<T>(look: () => T, seconds: number, signal: AbortSignal): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 50; ; pause = Math.min(2000, pause * 2)) {
    const found = look();
    if (found || signal.aborted || Date.now() > deadline) return found;
    await sleep(pause);
  }
}
