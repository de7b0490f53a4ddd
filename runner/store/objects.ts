/**
 * Output bytes. Each lies once under objects/, read-only. A result's folder holds further links to those same files,
 * under readable names; nothing that a job or a user may edit is ever linked.
 */
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  realpathSync,
  renameSync,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { copyFile, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sha256 } from '../digest.js';
import { codeOf } from '../errors.js';
import { remove } from '../files.js';
import { type Content, type Entry, fingerprint, isFolder, pathIn } from './content.js';
import { entryOf, type Hasher, hashFile, walk } from './hasher.js';
import type { Layout } from './layout.js';
import type { Result } from './results.js';

/** A job's output that has been hashed, with the file that is to be moved into the store for each entry. */
export interface Harvest {
  readonly content: Content;
  readonly files: readonly string[];
}

let spares = 0;

/** Hashes an output. Files that have a life outside the job, by a link of either kind, are copied first. */
export async function harvest(root: string, spareFolder: string): Promise<Harvest> {
  const content: Entry[] = [];
  const files: string[] = [];
  for (const { path, stats } of walk(root)) {
    let file = pathIn(root, { path });
    const isOwn = realpathSync.native(file) === file;
    // Its files can only be moved out of a folder that may be written.
    if (stats.isDirectory() && isOwn) chmodSync(file, 0o755);
    if (stats.isFile() && (stats.nlink > 1n || !isOwn)) {
      const copy = `${spareFolder}/copy-${spares++}`;
      await copyFile(file, copy, constants.COPYFILE_FICLONE);
      file = copy;
    }
    content.push(entryOf(path, stats, stats.isFile() ? await hashFile(file, Number(stats.size)) : undefined));
    files.push(file);
  }
  return { content, files };
}

const NO_LINKS = ['EMLINK', 'EPERM', 'ENOTSUP', 'EXDEV'];

/** Puts a link, or where links cannot be had a copy, in place in one step. */
function place(from: string, to: string): void {
  try {
    linkSync(from, to);
    return;
  } catch (error) {
    if (!['EEXIST', ...NO_LINKS].includes(codeOf(error))) throw error;
  }
  // Not the name with an ending, for which a long one has no room.
  const partial = `${dirname(to)}/${sha256(to).slice(0, 16)}.${process.pid}.partial`;
  try {
    linkSync(from, partial);
  } catch (error) {
    if (!NO_LINKS.includes(codeOf(error))) throw error;
    copyFileSync(from, partial, constants.COPYFILE_FICLONE);
  }
  renameSync(partial, to);
  // Renaming does nothing where both names are links to one file already.
  if (existsSync(partial)) unlinkSync(partial);
}

export class Objects {
  constructor(
    readonly layout: Layout,
    readonly hasher: Hasher,
  ) {}

  pathOf({ digest = '', type }: Entry): string {
    return this.layout.object(digest, type === 'executable');
  }

  outputPath(result: Result, output: string): string {
    return `${this.layout.result(result)}/${result.outputs[output].fileName}`;
  }

  async holds(path: string, content: Content): Promise<boolean> {
    try {
      if (!isFolder(content) && this.hasher.recalls(path, content[0])) return true;
      return fingerprint((await this.hasher.scan(path)).content) === fingerprint(content);
    } catch (error) {
      if (codeOf(error).startsWith('SQLITE')) throw error;
      return false;
    }
  }

  async #hasObject(entry: Entry): Promise<boolean> {
    return existsSync(this.pathOf(entry)) && this.holds(this.pathOf(entry), [{ ...entry, path: '' }]);
  }

  /** Moves a job's output into the store. With `isPrecious`, it is on the disk when this returns. */
  async store(result: Result, output: string, { content, files }: Harvest, isPrecious: boolean): Promise<void> {
    const root = this.outputPath(result, output);
    mkdirSync(dirname(root), { recursive: true });
    for (const [index, entry] of content.entries()) {
      const target = pathIn(root, entry);
      if (entry.type === 'folder') mkdirSync(target, { recursive: true });
      else if (!(await this.#linkObject(entry, target))) await this.#addObject(entry, files[index], target, isPrecious);
    }
  }

  async #linkObject(entry: Entry, target: string): Promise<boolean> {
    if (!(await this.#hasObject(entry))) return false;
    try {
      place(this.pathOf(entry), target);
    } catch (error) {
      // gc may have taken the object just now.
      if (codeOf(error) === 'ENOENT') return false;
      throw error;
    }
    this.#seal(entry, target);
    return true;
  }

  async #addObject(entry: Entry, file: string, target: string, isPrecious: boolean): Promise<void> {
    chmodSync(file, entry.type === 'executable' ? 0o555 : 0o444);
    if (isPrecious) {
      const handle = await open(file, 'r');
      await handle.sync().finally(() => handle.close());
    }
    renameSync(file, target);
    this.#makeObject(entry, target);
  }

  #makeObject(entry: Entry, target: string): void {
    mkdirSync(dirname(this.pathOf(entry)), { recursive: true });
    place(target, this.pathOf(entry));
    this.#seal(entry, target);
  }

  /** With its time set back, a file needs no wait before its stamp can be trusted. */
  #seal({ digest = '' }: Entry, path: string): void {
    const earlier = Date.now() / 1000 - 3;
    try {
      utimesSync(path, earlier, earlier);
    } catch (error) {
      // Another user's object: it is hashed again when next needed.
      if (codeOf(error) === 'EPERM') return;
      throw error;
    }
    this.hasher.remember(path, digest);
  }

  /** Makes an output of a result from the objects, if all of them are sound. */
  async restore(result: Result, output: string): Promise<boolean> {
    const { content } = result.outputs[output];
    for (const entry of content) if (entry.type !== 'folder' && !(await this.#hasObject(entry))) return false;
    const root = this.outputPath(result, output);
    remove(root);
    mkdirSync(dirname(root), { recursive: true });
    for (const entry of content) {
      if (entry.type === 'folder') mkdirSync(pathIn(root, entry), { recursive: true });
      else if (!(await this.#linkObject(entry, pathIn(root, entry)))) return false;
    }
    return true;
  }

  /** The other way round: makes the objects that are missing from an output that is sound. Says if any was. */
  async relink(result: Result, output: string): Promise<boolean> {
    let wasMissing = false;
    for (const entry of result.outputs[output].content) {
      if (entry.type === 'folder' || (await this.#hasObject(entry))) continue;
      this.#makeObject(entry, pathIn(this.outputPath(result, output), entry));
      wasMissing = true;
    }
    return wasMissing;
  }

  /** The first output whose bytes are gone or have changed, and cannot be restored. */
  async damagedOutput(result: Result): Promise<string | undefined> {
    for (const output in result.outputs) {
      const isSound = await this.holds(this.outputPath(result, output), result.outputs[output].content);
      if (!isSound && !(await this.restore(result, output))) return output;
    }
    return undefined;
  }
}
