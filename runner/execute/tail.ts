/** Reading files that a job is still writing. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { unlessMissing } from '../files.js';

/** The bytes from an offset, which counts from the end if it is negative. Nothing if there is no such file. */
export function readFrom(path: string, offset: number, most = 64 * 1024 * 1024): Buffer {
  const file = unlessMissing(() => openSync(path, 'r'));
  if (file === undefined) return Buffer.alloc(0);
  try {
    const { size } = fstatSync(file);
    const start = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
    const bytes = Buffer.allocUnsafe(Math.min(size - start, most));
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

/** The end of a log as a terminal would show it: of a line that was redrawn, only the last state. */
export function lastLines(path: string, count: number): string[] {
  const text = readFrom(path, -16_384).toString().trimEnd();
  const lines = text === '' ? [] : text.split('\n').slice(-count);
  return lines.map((line) => line.trimEnd().split('\r').at(-1)?.slice(0, 1000) ?? '');
}

/** Gives the whole lines that have been added since it was last asked. */
export class LineFollower {
  #offset = 0;

  constructor(readonly path: string) {}

  newLines(): string[] {
    const bytes = readFrom(this.path, this.#offset);
    const end = bytes.lastIndexOf('\n') + 1;
    this.#offset += end;
    return bytes.toString('utf8', 0, end).split('\n').slice(0, -1);
  }
}
