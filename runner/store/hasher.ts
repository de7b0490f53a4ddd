/** Hashes files and folders. Content decides; a file's times only save hashing it again. */
import { createHash } from 'node:crypto';
import { type BigIntStats, createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../digest.js';
import { shownPath } from '../errors.js';
import { type Content, type Entry, pathIn } from './content.js';
import type { Database } from './database.js';

/** Larger files are streamed, so that the display and Ctrl-C stay alive. */
const READ_AT_ONCE = 4 * 1024 * 1024;

export interface Scan {
  readonly content: Content;
  /** Differs after any write, even one that was undone. */
  readonly stamp: string;
}

export async function hashFile(path: string, size: number): Promise<string> {
  if (size <= READ_AT_ONCE) return sha256(readFileSync(path));
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 1024 * 1024 })) hash.update(chunk);
  return hash.digest('hex');
}

const statOf = (path: string): BigIntStats => statSync(path, { bigint: true });
const inodeOf = (stats: BigIntStats): string => `${stats.dev}:${stats.ino}`;

/** The change time is in it because no program can set that back. */
const stampOf = (stats: BigIntStats): string => `${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`;

/** How long until another write must give another stamp. Some file systems keep whole seconds, or even ones. */
function msUntilSettled({ ctimeMs, ctimeNs }: BigIntStats): number {
  return Number(ctimeMs) + (ctimeNs % 1_000_000_000n === 0n ? 2100 : 50) - Date.now();
}

/** Everything at and under a path, following links. */
export function* walk(
  root: string,
  skip?: (path: string) => boolean,
  path = '',
  above: readonly string[] = [],
): Generator<{ path: string; stats: BigIntStats }> {
  const full = pathIn(root, { path });
  const stats = statOf(full);
  if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${shownPath(full)} is neither a file nor a folder`);
  if (stats.isDirectory() && above.includes(inodeOf(stats)))
    throw new Error(`${shownPath(full)} is a link to a folder that holds it`);
  yield { path, stats };
  if (stats.isFile()) return;
  for (const name of readdirSync(full).sort()) {
    if (!skip?.(`${full}/${name}`))
      yield* walk(root, skip, path ? `${path}/${name}` : name, [...above, inodeOf(stats)]);
  }
}

export function entryOf(path: string, stats: BigIntStats, digest?: string): Entry {
  if (stats.isDirectory()) return { path, type: 'folder', size: 0 };
  return { path, type: stats.mode & 0o100n ? 'executable' : 'file', digest, size: Number(stats.size) };
}

interface Known {
  readonly stamp: string;
  readonly digest: string;
  readonly path: string;
}

export class Hasher {
  readonly #unsaved = new Map<string, Known>();

  constructor(
    readonly database: Database,
    readonly options = { trustsStamps: true },
  ) {}

  async scan(root: string, skip?: (path: string) => boolean): Promise<Scan> {
    const content: Entry[] = [];
    const stamps: string[] = [];
    for (const { path, stats } of walk(root, skip)) {
      if (stats.isDirectory()) {
        content.push(entryOf(path, stats));
        stamps.push(path);
        continue;
      }
      const inode = inodeOf(stats);
      const stamp = stampOf(stats);
      const digest = this.#recall(inode, stamp) ?? (await this.#hash(pathIn(root, { path }), stats));
      content.push(entryOf(path, stats, digest));
      stamps.push(`${inode}:${stamp}`);
    }
    return { content, stamp: stamps.join() };
  }

  /** Whether one look shows that the path is still this file, which is much quicker than `scan`. */
  recalls(path: string, { type, digest }: Entry): boolean {
    const stats = statOf(path);
    return entryOf('', stats).type === type && this.#recall(inodeOf(stats), stampOf(stats)) === digest;
  }

  #recall(inode: string, stamp: string): string | undefined {
    const sql = 'SELECT stamp, digest FROM stamps WHERE inode = ?';
    const known =
      this.#unsaved.get(inode) ?? (this.options.trustsStamps ? this.database.get<Known>(sql, inode) : undefined);
    return known?.stamp === stamp ? known.digest : undefined;
  }

  async #hash(path: string, stats: BigIntStats): Promise<string> {
    const size = Number(stats.size);
    const wait = msUntilSettled(stats);
    // For a large file, a moment's wait is cheaper than reading it all again in the next run.
    if (size > READ_AT_ONCE && wait > 0 && wait <= 2100) await sleep(wait + 1);
    const isSettled = msUntilSettled(stats) <= 0;
    const digest = await hashFile(path, size);
    if (isSettled && stampOf(statOf(path)) === stampOf(stats)) {
      this.#unsaved.set(inodeOf(stats), { stamp: stampOf(stats), digest, path });
    }
    return digest;
  }

  /** For a stored file whose modification time has been set back, so that any write will move it. */
  remember(path: string, digest: string): void {
    const stats = statOf(path);
    this.#unsaved.set(inodeOf(stats), { stamp: stampOf(stats), digest, path });
  }

  /** After bytes were found to differ although the times did not. */
  distrust(path: string): void {
    const inode = inodeOf(statOf(path));
    this.#unsaved.delete(inode);
    this.database.run('DELETE FROM stamps WHERE inode = ?', inode);
  }

  save(): void {
    if (this.#unsaved.size === 0) return;
    this.database.transaction(() => {
      for (const [inode, { stamp, digest, path }] of this.#unsaved) {
        this.database.run('REPLACE INTO stamps VALUES (?, ?, ?, ?)', inode, stamp, digest, path);
      }
    });
    this.#unsaved.clear();
  }

  /** Forgets the files that are gone. */
  prune(): void {
    for (const { inode, path } of this.database.all<{ inode: string; path: string }>(
      'SELECT inode, path FROM stamps',
    )) {
      const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
      if (!stats || inodeOf(stats) !== inode) this.database.run('DELETE FROM stamps WHERE inode = ?', inode);
    }
  }
}
