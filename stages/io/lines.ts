/**
 * The one reader of line files, plain or gzipped. Only LF ends a line; a BOM, CRLF and a missing final LF change
 * nothing.
 *
 * A blank line at the end of a file may be a stray one or an empty translation, and only the file's partners can
 * tell. So a file read alone keeps every line, and files read together end at the last row that has text in any.
 */
import { InputError } from '../../runner/stage.js';
import { blockLines, blocks } from './blocks.js';
import type { ReadOptions } from './bytes.js';
import { isBlank } from './words.js';

export type { ReadOptions } from './bytes.js';
export { isBlank, splitWords } from './words.js';
export { LineWriter, writeLines } from './writer.js';

export interface AlignedOptions extends ReadOptions {
  /** Keeps the blank rows at the end that all the files have, for a stage that writes one line for each row. */
  readonly keepBlankEnd?: boolean;
}

/** No batch is empty. */
export async function* lineBatches(path: string, options?: ReadOptions): AsyncGenerator<string[]> {
  for await (const block of blocks(path, options)) yield blockLines(block);
}

export async function readLines(path: string, options?: ReadOptions): Promise<string[]> {
  const lines: string[] = [];
  for await (const batch of lineBatches(path, options)) append(lines, batch);
  return lines;
}

/** The lines of each file, equal in number. */
export async function readAligned(paths: readonly string[], options?: AlignedOptions): Promise<string[][]> {
  const columns = paths.map((): string[] => []);
  for await (const batch of alignedBatches(paths, options)) {
    for (const [index, lines] of batch.entries()) append(columns[index], lines);
  }
  return columns;
}

/** Each batch has the same number of lines from every file. Unequal counts are refused when a file runs out. */
export function alignedBatches(paths: readonly string[], options: AlignedOptions = {}): AsyncGenerator<string[][]> {
  const batches = commonRows(paths.map((path) => ({ path, batches: lineBatches(path, options) })));
  return options.keepBlankEnd ? batches : withoutBlankEnd(batches);
}

/** Lines from a file of any format. No batch may be empty. */
export interface LineStream {
  readonly path: string;
  readonly batches: AsyncGenerator<string[]>;
  /** What the file's lines are called in a message. Default: "line". */
  readonly unit?: string;
}

/** `alignedBatches` for lines that other readers take out of their files. */
export function alignStreams(streams: readonly LineStream[]): AsyncGenerator<string[][]> {
  return withoutBlankEnd(commonRows(streams));
}

async function* commonRows(streams: readonly LineStream[]): AsyncGenerator<string[][]> {
  const readers = streams.map(({ batches }) => batches);
  const unread = streams.map((): string[] => []);
  let rows = 0;
  try {
    while (streams.length > 0) {
      for (const [index, reader] of readers.entries()) {
        if (unread[index].length === 0) unread[index] = (await reader.next()).value ?? [];
      }
      const count = Math.min(...unread.map((lines) => lines.length));
      if (count === 0) break;
      rows += count;
      yield unread.map((lines) => lines.splice(0, count));
    }
    const shortest = streams[unread.findIndex((lines) => lines.length === 0)];
    for (const [index, reader] of readers.entries()) {
      const extra = await countToLastText(unread[index], reader);
      if (extra === 0) continue;
      const counts = `${hasLines(streams[index], rows + extra)} but ${hasLines(shortest, rows)}`;
      throw new InputError(`${counts}. They must match line for line.`);
    }
  } finally {
    await Promise.all(readers.map((reader) => reader.return(undefined)));
  }
}

async function countToLastText(first: string[], rest: AsyncIterable<string[]>): Promise<number> {
  let seen = first.length;
  let count = first.findLastIndex((line) => !isBlank(line)) + 1;
  for await (const lines of rest) {
    const last = lines.findLastIndex((line) => !isBlank(line));
    if (last >= 0) count = seen + last + 1;
    seen += lines.length;
  }
  return count;
}

async function* withoutBlankEnd(batches: AsyncIterable<string[][]>): AsyncGenerator<string[][]> {
  const held: string[][][] = [];
  for await (const columns of batches) {
    const end = Math.max(...columns.map((lines) => lines.findLastIndex((line) => !isBlank(line)))) + 1;
    const blankRows = columns.map((lines) => lines.splice(end));
    if (end > 0) yield* [...held.splice(0), columns];
    if (blankRows[0].length > 0) held.push(blankRows);
  }
}

function hasLines({ path, unit = 'line' }: LineStream, count: number): string {
  return `${path} has ${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** Unlike `push(...more)`, this takes a list of any length. */
export function append<T>(items: T[], more: readonly T[]): void {
  for (const item of more) items.push(item);
}
