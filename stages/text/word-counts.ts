/** Counts words as BPE sees them, and reads and writes the counts in the format of subword-nmt's vocabulary files. */
import { InputError } from '../../runner/stage.js';
import { blocks } from '../io/blocks.js';
import { type ReadOptions, readLines, writeLines } from '../io/lines.js';
import { splitAtSpaces } from './codes.js';
import { endsWord, WordTable } from './word-table.js';

export type WordCount = readonly [word: string, count: number];

export class WordCounter {
  readonly #table = new WordTable();
  readonly #counts: number[] = [];

  get distinct(): number {
    return this.#counts.length;
  }

  /** Takes whole lines of UTF-8. */
  add(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at++) {
      if (endsWord(bytes[at])) continue;
      const id = this.#table.read(bytes, at);
      if (id === this.#counts.length) this.#counts.push(1);
      else this.#counts[id]++;
      at = this.#table.end;
    }
  }

  /** The bytes of all the distinct words. */
  get length(): number {
    return this.#table.words.offsets[this.distinct];
  }

  /** In the order in which the words first occurred. */
  *[Symbol.iterator](): Generator<WordCount> {
    for (let id = 0; id < this.distinct; id++) yield [this.#table.words.text(id), this.#counts[id]];
  }
}

export async function countWords(paths: readonly string[], options?: ReadOptions): Promise<WordCounter> {
  const counter = new WordCounter();
  for (const path of paths) {
    for await (const { bytes } of blocks(path, options)) counter.add(bytes);
  }
  return counter;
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
