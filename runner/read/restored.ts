/** What a project that came out of an archive keeps beside its pipeline file, so that the file runs as it is written. */
import { existsSync, readFileSync } from 'node:fs';
import { messageOf, shownPath, UsageError } from '../errors.js';
import type { Content } from '../store/content.js';

/** Also holds the copies of all that lay outside the project. It is in no key. */
export const RESTORED_FOLDER = 'graftline.restored';
export const RESTORED_FILE = `${RESTORED_FOLDER}/paths.json`;

/** A `--set`. It lapses once the file's own value of the param is no longer the one that it overrode. */
export interface Assignment {
  readonly name: string;
  readonly value: string;
  readonly over: string;
}

/** A path, as it is written in a file of that folder, that leads to a copy. */
export interface Move {
  readonly folder: string;
  readonly written: string;
  readonly to: string;
}

/** Paths are from the pipeline file's folder. */
export interface Restored {
  readonly format: 1;
  readonly set: readonly Assignment[];
  readonly moved: readonly Move[];
  /** Inputs of which the archive held only the digests. */
  readonly leftOut: readonly { readonly path: string; readonly content: Content }[];
}

export function readRestored(folder: string): Restored | undefined {
  const file = `${folder}/${RESTORED_FILE}`;
  if (!existsSync(file)) return undefined;
  try {
    const restored: Restored = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    if (restored.format > 1) throw new Error('it was written by a later Graftline; upgrade to use it');
    const isSound =
      restored.set?.every?.(({ name, value }) => areTexts(name, value)) &&
      restored.moved?.every?.(({ folder, written, to }) => areTexts(folder, written, to)) &&
      restored.leftOut?.every?.(({ path, content }) => areTexts(path, content?.[0]?.type));
    if (!isSound) throw new Error('"set", "moved" or "leftOut" is not as restore wrote it');
    return restored;
  } catch (error) {
    throw new UsageError(`cannot read ${shownPath(file)}: ${messageOf(error)}`);
  }
}

function areTexts(...values: unknown[]): boolean {
  return values.every((value) => typeof value === 'string');
}
