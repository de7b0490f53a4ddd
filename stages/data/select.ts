import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import {
  type Corpus,
  corpusBatches,
  folderColumns,
  readCorpus,
  selectRows,
  writeBatches,
  writeCorpus,
} from '../corpus/folder.js';
import { isBlank, readLines } from '../io/lines.js';
import { Random } from '../random.js';
import type { selectStage } from './definitions.js';

export async function select(job: JobOf<typeof selectStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  let size = 0;
  for await (const batch of corpusBatches(inputs.corpus)) size += batch.source.length;
  const listed = await readRows(inputs.lines, size, inputs.corpus);
  if (settings.random && listed.length > size) {
    throw new InputError(
      `${inputs.lines} lists ${listed.length} lines, but ${inputs.corpus} has only ${size} to draw.`,
    );
  }
  if (listed.length === 0) job.warn(`${inputs.lines} lists no line, so the subset is empty.`);
  const rows = settings.random ? randomRows(size, listed.length, settings.seed) : listed;
  if (rows.some((row, index) => row < rows[index - 1])) {
    // Only a new order needs the whole corpus in memory. Phases may never fall, so they do not survive it.
    await writeCorpus(outputs.corpus, { ...selectRows(await readCorpus(inputs.corpus), rows), phases: undefined });
  } else {
    await writeBatches(outputs.corpus, folderColumns(inputs.corpus), rowsInOrder(inputs.corpus, rows));
  }
  return { pairs: rows.length };
}

async function* rowsInOrder(folder: string, rows: readonly number[]): AsyncGenerator<Corpus> {
  let next = 0;
  let firstRow = 0;
  for await (const batch of corpusBatches(folder)) {
    const own: number[] = [];
    for (; next < rows.length && rows[next] < firstRow + batch.source.length; next++) own.push(rows[next] - firstRow);
    yield selectRows(batch, own);
    firstRow += batch.source.length;
  }
}

/** Distinct rows, in the corpus's order. */
export function randomRows(size: number, count: number, seed: number): number[] {
  const rows = new Random(seed, 'select').shuffle(Int32Array.from({ length: size }, (_, row) => row));
  return [...rows.subarray(0, count).sort()];
}

/** Turns a file of line numbers into rows, which count from 0. */
async function readRows(path: string, size: number, corpusPath: string): Promise<number[]> {
  return (await readLines(path)).flatMap((line, index) => {
    if (isBlank(line)) return [];
    const place = `${path}:${index + 1}`;
    const text = line.trim();
    if (!/^\d+$/.test(text)) throw new InputError(`${place}: "${text.slice(0, 40)}" is not a line number.`);
    const number = Number(text);
    if (number >= 1 && number <= size) return number - 1;
    throw new InputError(`${place}: there is no line ${text} in ${corpusPath}, whose lines run from 1 to ${size}.`);
  });
}
