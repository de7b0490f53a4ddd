/** What tables, diffs and reports learn from a stored evaluation. */
import { hash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import type { Evidence, Finished, Sentences, SentenceValues } from '../../runner/stage.js';
import { isBlank, type ReadOptions, readLines } from '../io/lines.js';
import { type Counts, mapCounts } from './counts.js';
import { type Metric, pseudoValues, sentenceScore } from './metric.js';
import { readStatistics, type Statistics } from './statistics.js';

/** A finished job of eval/translation or eval/pronouns. */
export interface Evaluated extends Pick<Finished, 'makerOf'> {
  readonly inputs: { readonly hypothesis: string; readonly reference: string | readonly string[] };
  readonly settings: ReadOptions;
  readonly outputs: { readonly statistics: string };
}

function byMetric(
  { metrics, sentences }: Statistics,
  valuesOf: (metric: Metric, sentences: readonly Counts[]) => ArrayLike<number>,
): SentenceValues {
  const countsOf = (metric: Metric): Counts[] => sentences.map(({ counts }) => counts[metric.counts]);
  return Object.fromEntries(
    Object.entries(metrics).map(([name, metric]) => [name, valuesOf(metric, countsOf(metric))]),
  );
}

export async function evidenceOf({ outputs }: Pick<Evaluated, 'outputs'>): Promise<Evidence> {
  const statistics = await readStatistics(outputs.statistics);
  const testSet = hash('sha256', statistics.sentences.map(({ reference }) => reference).join());
  return { testSet, values: byMetric(statistics, pseudoValues) };
}

/** Where the text that was translated may lie, the surest place first. */
function* placesOfSource(job: Evaluated, references: readonly string[]): Generator<[string, ReadOptions]> {
  let maker = job.makerOf('hypothesis');
  while (maker?.uses?.startsWith('text/')) maker = maker.makerOf('text');
  const given = maker?.inputs[maker.uses === 'model/translate' ? 'text' : 'source'];
  if (typeof given === 'string') yield [given, { encoding: maker?.settings.encoding as string | undefined }];
  // A reference may be one side of a corpus.
  if (basename(references[0]) === 'target') yield [join(dirname(references[0]), 'source'), {}];
}

/** The sources and references last read, since one variant after another has the same. */
const recent = new Map<string, Promise<string[]>>();
const MOST_RECENT = 8;

/** Blank lines at the end are added or dropped, so that it has `count` lines if its text allows. */
export async function readText(path: string, options: ReadOptions, count: number): Promise<string[]> {
  const lines = await readLines(path, options);
  const length = Math.max(count, lines.findLastIndex((line) => !isBlank(line)) + 1);
  return Array.from({ length }, (_, row) => lines[row] ?? '');
}

export function readShared(path: string, options: ReadOptions, count: number): Promise<string[]> {
  const key = `${count} ${options.encoding} ${path}`;
  const lines = recent.get(key) ?? readText(path, options, count);
  if (recent.size === MOST_RECENT) recent.clear();
  recent.set(key, lines);
  return lines;
}

async function readSource(job: Evaluated, references: readonly string[], count: number): Promise<string[] | undefined> {
  for (const [path, options] of placesOfSource(job, references)) {
    // A command's input may be a folder, or not text at all. The source is only a help to the reader.
    const lines = await readShared(path, options, count).catch(() => undefined);
    if (lines?.length === count && !isBlank(lines[count - 1])) return lines;
  }
  return undefined;
}

export async function sentencesOf(job: Evaluated): Promise<Sentences> {
  const statistics = await readStatistics(job.outputs.statistics);
  const count = statistics.sentences.length;
  const references = [job.inputs.reference].flat();
  const source = await readSource(job, references, count);
  const context: Record<string, string[]> = source ? { source } : {};
  for (const [index, path] of references.entries())
    context[references.length > 1 ? `reference ${index + 1}` : 'reference'] = await readShared(
      path,
      job.settings,
      count,
    );
  const scores = byMetric(statistics, (metric, sentences) =>
    mapCounts(sentences, (counts) => sentenceScore(metric, counts)),
  );
  // F1 goes first, to rank by.
  const ranked = 'f1' in scores ? { f1: scores.f1, ...scores } : scores;
  return { output: await readText(job.inputs.hypothesis, job.settings, count), context, scores: ranked };
}
