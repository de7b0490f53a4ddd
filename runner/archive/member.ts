/** A file or folder that is to be packed. Its size and digest are known before a byte of the archive is written. */
import { createReadStream, readFileSync } from 'node:fs';
import { shownPath } from '../errors.js';
import { contentOfText, type Entry } from '../store/content.js';

export const CHUNK_BYTES = 1024 * 1024;

export interface Member {
  readonly entry: Entry;
  /** The name that the user knows it by. */
  readonly shown: string;
  /** How to keep it out of the archive, should it hold something private. */
  readonly remedy?: string;
  chunks(): Iterable<Buffer> | AsyncIterable<Buffer>;
}

export function chunksOf(file: string, size: number): Iterable<Buffer> | AsyncIterable<Buffer> {
  return size <= CHUNK_BYTES ? [readFileSync(file)] : createReadStream(file, { highWaterMark: CHUNK_BYTES });
}

export function fileMember(entry: Entry, file: string, remedy: string, shown = shownPath(file)): Member {
  return { entry, shown, remedy, chunks: () => (entry.type === 'folder' ? [] : chunksOf(file, entry.size)) };
}

export function textMember(path: string, text: string, shown = path): Member {
  return { entry: { ...contentOfText(text)[0], path }, shown, chunks: () => [Buffer.from(text)] };
}
