/** A corpus is a folder of line-aligned UTF-8 files, one for each column. */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { alignedBatches, append, LineWriter } from '../io/lines.js';

/** A whole corpus, or a batch of its rows. All columns are equally long. */
export interface Corpus {
  source: string[];
  target: string[];
  documents?: string[];
  /** The source sentence before this one in its document, or nothing. It stays with the row wherever that goes. */
  context?: string[];
  labels?: string[];
  scores?: string[];
  /** A whole number from 1 that never falls. Training goes through the phases in order. */
  phases?: string[];
}

export type Column = keyof Corpus;
export const COLUMNS: readonly Column[] = ['source', 'target', 'documents', 'context', 'labels', 'scores', 'phases'];

export function columnsOf(corpus: Partial<Record<Column, unknown>>): Column[] {
  return COLUMNS.filter((column) => corpus[column] !== undefined);
}

/** Builds a corpus column by column. */
export function corpusFrom(columns: readonly Column[], lines: (column: Column, index: number) => string[]): Corpus {
  const corpus: Corpus = { source: [], target: [] };
  for (const [index, column] of columns.entries()) corpus[column] = lines(column, index);
  return corpus;
}

/** The given rows, in the given order, of every column. */
export function selectRows(corpus: Corpus, rows: ArrayLike<number>): Corpus {
  return corpusFrom(columnsOf(corpus), (column) => {
    const lines = corpus[column] ?? [];
    return Array.from(rows, (row) => lines[row]);
  });
}

export function folderColumns(folder: string): Column[] {
  const columns = COLUMNS.filter((column) => existsSync(join(folder, column)));
  const missing = (['source', 'target'] as const).find((column) => !columns.includes(column));
  if (missing) {
    throw new InputError(`${folder} is not a corpus: it has no file named "${missing}". corpus/load makes a corpus.`);
  }
  return columns;
}

/** Streams a corpus, a few thousand rows at a time. */
export async function* corpusBatches(folder: string): AsyncGenerator<Corpus> {
  const columns = folderColumns(folder);
  const paths = columns.map((column) => join(folder, column));
  for await (const batch of alignedBatches(paths)) yield corpusFrom(columns, (_, index) => batch[index]);
}

export async function readCorpus(folder: string): Promise<Corpus> {
  const corpus = corpusFrom(folderColumns(folder), () => []);
  for await (const batch of corpusBatches(folder)) {
    for (const column of columnsOf(corpus)) append(corpus[column] ?? [], batch[column] ?? []);
  }
  return corpus;
}

/** Writes a corpus batch by batch. Await each call. */
export class CorpusWriter {
  readonly #writers = new Map<Column, LineWriter>();
  /** How many rows have been written. */
  pairs = 0;

  static async open(folder: string, columns: readonly Column[]): Promise<CorpusWriter> {
    await mkdir(folder, { recursive: true });
    const writer = new CorpusWriter();
    for (const column of columns) writer.#writers.set(column, await LineWriter.open(join(folder, column)));
    return writer;
  }

  async write(batch: Corpus): Promise<void> {
    const rows = batch.source.length;
    for (const [column, writer] of this.#writers) {
      const lines = batch[column] ?? [];
      if (lines.length !== rows) throw new Error(`The column ${column} has ${lines.length} rows, not ${rows}.`);
      for (let start = 0; start < rows; start += SLICE_ROWS) await writer.write(lines.slice(start, start + SLICE_ROWS));
    }
    this.pairs += rows;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const writer of this.#writers.values()) await writer[Symbol.asyncDispose]();
  }
}

/** A large corpus is written in slices, since its text would not fit in one string. */
const SLICE_ROWS = 8192;

/** Writes the given columns of all the batches, and returns the number of pairs. */
export async function writeBatches(
  folder: string,
  columns: readonly Column[],
  batches: AsyncIterable<Corpus> | Iterable<Corpus>,
): Promise<number> {
  await using writer = await CorpusWriter.open(folder, columns);
  for await (const batch of batches) await writer.write(batch);
  return writer.pairs;
}

export async function writeCorpus(folder: string, corpus: Corpus): Promise<void> {
  await writeBatches(folder, columnsOf(corpus), [corpus]);
}
