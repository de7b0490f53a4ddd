/** Reads a corpus whose sides lie in files of their own: one sentence a line, or WMT's SGML. */
import { InputError } from '../../../runner/stage.js';
import { type LineStream, lineBatches } from '../../io/lines.js';
import type { Column } from '../folder.js';
import type { TableOptions } from './columns.js';
import { type Format, markedFormat } from './detect.js';
import type { Segment } from './wmt-sgml.js';

export type ColumnStreams = Partial<Record<Column, LineStream>>;

export async function readSides(
  paths: readonly [source: string, target: string],
  format: Format | undefined,
  options: TableOptions,
): Promise<ColumnStreams> {
  const source = await segmentsOf(paths[0], 'source', format, options);
  let target = await segmentsOf(paths[1], 'target', format, options);
  if (source && target) target = (await import('./wmt-sgml.js')).matchSegments(source, target, paths);

  const stream = (path: string, lines: string[] | undefined): LineStream =>
    lines ? { path, unit: 'segment', batches: oneBatch(lines) } : { path, batches: lineBatches(path, options) };
  const documents = (source ?? target)?.map(({ document }) => document);
  return {
    source: stream(
      paths[0],
      source?.map(({ text }) => text),
    ),
    target: stream(
      paths[1],
      target?.map(({ text }) => text),
    ),
    documents: documents && stream(paths[source ? 0 : 1], documents),
  };
}

/** Undefined for a file of lines. */
async function segmentsOf(
  path: string,
  side: 'source' | 'target',
  given: Format | undefined,
  options: TableOptions,
): Promise<Segment[] | undefined> {
  const format = given ?? (await markedFormat(path, options)) ?? 'lines';
  const system = options.wanted[side]?.toString();
  if (format === 'wmt-sgml')
    return (await import('./wmt-sgml.js')).readSegments(path, system, `${side}_column`, options);
  if (format !== 'lines') {
    const advice = 'Give it as `table`, or set `format: lines` if each line really is a sentence.';
    throw new InputError(`${path}: this is ${format}, which holds both sides. ${advice}`);
  }
  if (system)
    throw new InputError(`${path} has one sentence a line, so \`${side}_column\` has nothing to choose from.`);
  return undefined;
}

async function* oneBatch(lines: string[]): AsyncGenerator<string[]> {
  if (lines.length > 0) yield lines;
}
