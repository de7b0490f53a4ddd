import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { alignStreams, type LineStream, lineBatches } from '../io/lines.js';
import { trimWhitespace } from '../io/words.js';
import type { loadStage } from './definitions.js';
import { type Column, type Corpus, CorpusWriter, columnsOf, corpusFrom } from './folder.js';
import type { TableBatch, TableOptions, Wanted } from './formats/columns.js';
import { type ColumnStreams, readSides } from './formats/sides.js';
import { readTable } from './formats/table.js';
import { normalizeLabel } from './labels.js';

type LoadJob = JobOf<typeof loadStage>;

const EXTRA_COLUMNS = ['documents', 'labels', 'scores'] as const;

export async function load(job: LoadJob): Promise<Metrics> {
  const { inputs, outputs, warn } = job;
  const counts = { pairs: 0, empty_sides: 0, skipped: 0 };
  const streams = await openStreams(job, counts);
  const columns = columnsOf(streams);
  const firstEmpty: number[] = [];
  let unlabelled = 0;

  await using writer = await CorpusWriter.open(outputs.corpus, columns);
  for await (const lines of alignStreams(columns.flatMap((column) => streams[column] ?? []))) {
    job.signal.throwIfAborted();
    const batch = corpusFrom(columns, (column, index) => lines[index].map(column === 'labels' ? normalizeLabel : tidy));
    if (inputs.scores) checkScores(batch, inputs.scores, (row) => counts.pairs + row + 1);
    for (const [row, source] of batch.source.entries()) {
      if (source !== '' && batch.target[row] !== '') continue;
      if (counts.empty_sides++ < 3) firstEmpty.push(counts.pairs + row + 1);
    }
    unlabelled += batch.labels?.filter((label) => label === '').length ?? 0;
    await writer.write(batch);
    counts.pairs = writer.pairs;
    job.progress({ done: counts.pairs, detail: `${counts.pairs} pairs` });
  }

  if (counts.pairs === 0) throw new InputError(`${inputs.table ?? inputs.source}: there is no sentence pair in it.`);
  if (counts.empty_sides > 0) {
    warn(
      `Pairs with an empty side: ${counts.empty_sides}, first at ${firstEmpty.join(', ')}. corpus/clean drops them.`,
    );
  }
  if (unlabelled > 0) warn(`Pairs with an empty label: ${unlabelled}.`);
  if (counts.skipped > 0) warn(`Records left out because they lack the source or the target: ${counts.skipped}.`);
  return counts;
}

async function openStreams({ inputs, settings, warn }: LoadJob, counts: { skipped: number }): Promise<ColumnStreams> {
  const options = { ...settings, wanted: wantedColumns(settings), warn };
  const streams =
    inputs.table === undefined
      ? await readSides([inputs.source ?? '', inputs.target ?? ''], settings.format, options)
      : await splitTable(readTable(inputs.table, settings.format, options), inputs, counts);
  for (const column of [...EXTRA_COLUMNS, 'context'] as const) {
    const path = inputs[column];
    if (path) streams[column] = { path, batches: lineBatches(path, settings) };
  }
  return streams;
}

function wantedColumns(settings: LoadJob['settings']): TableOptions['wanted'] {
  const wanted: Wanted = {};
  for (const column of ['source', 'target', ...EXTRA_COLUMNS] as const) {
    const choice = settings[`${column}_column`];
    if (choice !== undefined) wanted[column] = /^[1-9]\d*$/.test(String(choice)) ? Number(choice) : choice;
  }
  return wanted;
}

/** Makes a stream of each of the table's columns, so that they can be aligned with files of labels or documents. */
async function splitTable(
  table: AsyncGenerator<TableBatch>,
  inputs: LoadJob['inputs'],
  counts: { skipped: number },
): Promise<ColumnStreams> {
  const path = inputs.table ?? '';
  const waiting = new Map<Column, string[][]>();
  const replaced: Column[] = EXTRA_COLUMNS.filter((column) => inputs[column]);
  const readMore = async (): Promise<void> => {
    for (let next = await table.next(); !next.done; next = await table.next()) {
      const { rows, lines, skipped } = next.value;
      counts.skipped += skipped;
      if (lines.length === 0) continue;
      checkScores(rows, path, (row) => lines[row]);
      for (const column of columnsOf(rows).filter((name) => !replaced.includes(name))) {
        waiting.set(column, [...(waiting.get(column) ?? []), rows[column] ?? []]);
      }
      return;
    }
  };
  async function* batchesOf(column: Column): AsyncGenerator<string[]> {
    for (;;) {
      if (!waiting.get(column)?.length) await readMore();
      const batch = waiting.get(column)?.shift();
      if (!batch) return;
      yield batch;
    }
  }
  await readMore();
  const stream = (column: Column): [Column, LineStream] => [column, { path, unit: 'row', batches: batchesOf(column) }];
  return Object.fromEntries([...waiting.keys()].map(stream));
}

/** A tab or a line break inside a sentence would shift the columns or lines of any tool that reads the corpus. */
function tidy(text: string): string {
  const trimmed = trimWhitespace(text);
  return /[\t\n\r]/.test(trimmed) ? trimmed.replace(/[\t\n\r]+/g, ' ') : trimmed;
}

function checkScores({ scores = [] }: Corpus, path: string, lineOf: (row: number) => number): void {
  const row = scores.findIndex((score) => !/^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?\s*$/i.test(score));
  if (row < 0) return;
  throw new InputError(`${path}:${lineOf(row)}: the score "${scores[row]}" is not a number such as 0.75.`);
}
