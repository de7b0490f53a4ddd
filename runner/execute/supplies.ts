/** Puts a job's inputs and files in its folder, and checks that they were what its key says. */
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { sha256 } from '../digest.js';
import { unlessMissing } from '../files.js';
import type { Keyer, Supply } from '../key/keyer.js';
import { type Entry, isFolder, pathIn, sizeOf } from '../store/content.js';
import { hashFile } from '../store/hasher.js';

/** Up to this size a job gets a copy, so that an edit while it runs cannot touch it. Larger inputs are linked. */
export const COPY_UP_TO = 32 * 1024 * 1024;

/** Every copy has this time, since gzip and tar write it into their output. */
const COPY_TIME = new Date('2000-01-01T00:00:00Z');

/** A supply is no longer what it was when the job was keyed. */
export class ChangedSupply extends Error {
  constructor(readonly supply: Supply) {
    super(supply.from.kind === 'source' ? `${supply.shown} changed` : `the stored copy of ${supply.shown} changed`);
  }
}

export function isLinked({ content, from }: Supply): boolean {
  return from.kind !== 'text' && sizeOf(content) > COPY_UP_TO;
}

async function copyEntry(entry: Entry, from: string, to: string, mode: number): Promise<boolean> {
  if (entry.size <= 1024 * 1024) {
    const bytes = unlessMissing(() => readFileSync(from));
    if (!bytes || sha256(bytes) !== entry.digest) return false;
    writeFileSync(to, bytes, { mode, flag: 'wx' });
    return true;
  }
  if (!unlessMissing(() => lstatSync(from))) return false;
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  chmodSync(to, mode);
  return (await hashFile(to, entry.size)) === entry.digest;
}

export async function copySupply(supply: Supply, root: string, { store }: Keyer): Promise<void> {
  const { from, content } = supply;
  mkdirSync(dirname(root), { recursive: true });
  for (const entry of content) {
    const to = pathIn(root, entry);
    // Writable, since `cp "$text" "$out"` hands the mode on to an output.
    const mode = entry.type === 'executable' ? 0o755 : 0o644;
    if (entry.type === 'folder') mkdirSync(to, { recursive: true });
    // Two items of `files` may overlap.
    else if (lstatSync(to, { throwIfNoEntry: false })) continue;
    else if (from.kind === 'text') writeFileSync(to, from.text, { mode });
    else if (!(await copyEntry(entry, pathIn(from.path, entry), to, mode))) {
      unlessMissing(() => store.hasher.distrust(pathIn(from.path, entry)));
      throw new ChangedSupply(supply);
    }
  }
  for (const entry of content) utimesSync(pathIn(root, entry), COPY_TIME, COPY_TIME);
}

/** A source must not have been written to at all: an edit that was undone may still have been read. */
async function checkLinked(supply: Supply, keyer: Keyer): Promise<void> {
  const { from, content } = supply;
  if (from.kind === 'text') return;
  const isSame =
    from.kind === 'stored'
      ? await keyer.store.objects.holds(from.path, content)
      : (await keyer.scan(from.path, false).catch(() => undefined))?.stamp === from.stamp;
  if (!isSame) throw new ChangedSupply(supply);
}

/** Gives the path that the job is told. */
export async function supplyInput(supply: Supply, path: string, keyer: Keyer): Promise<string> {
  if (supply.from.kind === 'text' || !isLinked(supply)) {
    await copySupply(supply, path, keyer);
    return path;
  }
  await checkLinked(supply, keyer);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(supply.from.path, path);
  // With the slash, `find` and `cp -r` go into the folder instead of stopping at the link.
  return isFolder(supply.content) ? `${path}/` : path;
}

/** Why the job's result cannot be trusted, if one of its inputs did not stay as it was. */
export async function faultAfterJob(supply: Supply, path: string, keyer: Keyer): Promise<string | undefined> {
  if (isLinked(supply)) {
    const isSame = await checkLinked(supply, keyer).then(
      () => true,
      () => false,
    );
    return isSame ? undefined : `${new ChangedSupply(supply).message} while the job ran, so its result was not kept`;
  }
  const wasWritten = (entry: Entry): boolean => {
    const stats = entry.type === 'folder' ? undefined : unlessMissing(() => lstatSync(pathIn(path, entry)));
    return stats !== undefined && stats.mtimeMs !== COPY_TIME.getTime();
  };
  return supply.content.some(wasWritten)
    ? `it changed its input "${supply.name}", which is only to be read; copy it first`
    : undefined;
}
