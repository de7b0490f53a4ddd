/** Counts words as BPE sees them, and reads and writes the counts in the format of subword-nmt's vocabulary files. */
import { InputError } from '../../runner/stage.js';
import { blocks } from '../io/blocks.js';
import { type ReadOptions, readLines, writeLines } from '../io/lines.js';
import { splitAtSpaces } from './codes.js';
import { endsWord, WordTable } from './word-table.js';

export type WordCount = readonly [word: string, count: number];

/** In the order in which the words first occur. */
export async function countWords(paths: readonly string[], options?: ReadOptions): Promise<WordCount[]> {
  const table = new WordTable();
  const counts: number[] = [];
  for (const path of paths) {
    for await (const { bytes } of blocks(path, options)) countInto(counts, table, bytes);
  }
  return counts.map((count, id) => [table.words.text(id), count]);
}

function countInto(counts: number[], table: WordTable, bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length; at++) {
    if (endsWord(bytes[at])) continue;
    const id = table.read(bytes, at);
    if (id === counts.length) counts.push(1);
    else counts[id]++;
    at = table.end;
  }
}

export function writeWordCounts(path: string, counts: readonly WordCount[]): Promise<void> {
  return writeLines(
    path,
    counts.map((entry) => entry.join(' ')),
  );
}

export async function readWordCounts(path: string): Promise<WordCount[]> {
  return (await readLines(path)).flatMap((line, index): WordCount[] => {
    if (splitAtSpaces(line).length === 0) return [];
    const entry = /^ *([^ ]+?)[ \t]+(\d+)[ \t]*$/.exec(line);
    if (!entry) throw new InputError(`${path}:${index + 1}: a vocabulary line is a word, a space and its count.`);
    return [[entry[1], Number(entry[2])]];
  });
}
