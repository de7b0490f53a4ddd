/**
 * The statistics file that an evaluation keeps, in JSON Lines: a header that describes the metrics, then one line of
 * counts for each sentence.
 */
import { crc32 } from 'node:zlib';
import { InputError } from '../../runner/stage.js';
import { isBlank, readLines, writeLines } from '../io/lines.js';
import { collapseWhitespace } from '../io/words.js';
import type { Counts } from './counts.js';
import type { Metric } from './metric.js';

const FORMAT = 'graftline-statistics';
const VERSION = 1;

export type MetricsByName = Readonly<Record<string, Metric>>;

export interface SentenceStatistics {
  /** A checksum of the sentence's references, which shows whether two evaluations had the same test set. */
  readonly reference: number;
  readonly counts: Readonly<Record<string, Counts>>;
}

export interface Statistics {
  readonly metrics: MetricsByName;
  readonly sentences: readonly SentenceStatistics[];
}

export function referenceChecksum(references: readonly string[]): number {
  return crc32(references.map(collapseWhitespace).sort().join('\n'));
}

/** The file's first line. Each further line is one `SentenceStatistics`, as JSON. */
export function statisticsHeader(metrics: MetricsByName): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, metrics });
}

export function writeStatistics(path: string, { metrics, sentences }: Statistics): Promise<void> {
  return writeLines(path, [statisticsHeader(metrics), ...sentences.map((sentence) => JSON.stringify(sentence))]);
}

export function signaturesOf(metrics: MetricsByName): Record<string, string> {
  return Object.fromEntries(Object.entries(metrics).map(([name, metric]) => [name, metric.signature]));
}

export async function readStatistics(path: string): Promise<Statistics> {
  const [first = '', ...rest] = await readLines(path);
  const header = parsed<{ format: string; version: number; metrics: MetricsByName }>(first);
  if (header?.format !== FORMAT || !header.metrics) {
    throw new InputError(`${path}:1: this is not the \`statistics\` output of an evaluation. eval/compare takes text.`);
  }
  if (header.version !== VERSION) {
    throw new InputError(`${path}:1: its format has version ${header.version}. Upgrade Graftline to read it.`);
  }
  const needed = Object.values(header.metrics).map((metric) => metric.counts);
  const parse = sentenceParser();
  const sentences = rest.flatMap((line, index) => {
    if (isBlank(line)) return [];
    const sentence = parse(line);
    if (needed.every((name) => sentence?.counts?.[name])) return sentence as SentenceStatistics;
    throw new InputError(`${path}:${index + 2}: this line of the statistics is damaged.`);
  });
  return { metrics: header.metrics, sentences };
}

/** Lines with equal counts share them, which saves parsing them, and lets `mapCounts` score them once. */
function sentenceParser(): (line: string) => Partial<SentenceStatistics> | undefined {
  const known = new Map<string, SentenceStatistics['counts'] | undefined>();
  return (line) => {
    const [, reference, text] = /^\{"reference":(\d+),"counts":(.*)\}$/.exec(line) ?? [];
    if (text === undefined) return parsed(line);
    if (!known.has(text)) known.set(text, parsed(text) as SentenceStatistics['counts'] | undefined);
    return { reference: Number(reference), counts: known.get(text) };
  };
}

function parsed<T>(line: string): Partial<T> | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
