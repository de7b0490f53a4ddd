/** The tables that a command line asks for. */
import { Mistakes, optionPlace, type Place } from '../errors.js';
import type { Variant } from '../expand/job.js';
import { findAxis, findLabel } from '../read/axes.js';
import type { Pipeline } from '../read/model.js';
import { usualBaseline } from './baselines.js';
import { buildTables } from './build.js';
import { chooseColumns } from './columns.js';
import { compareTable } from './compare.js';
import type { Look, Table } from './model.js';
import type { Study } from './study.js';

export interface TableOptions extends Look {
  readonly stages?: readonly string[];
  readonly metric?: readonly string[];
  /** As typed. With false there is no baseline, and left out there is the usual one. */
  readonly against?: string | false;
}

/** Reads `loss=none` or `loss=none,tokens=all`. A label may have commas of its own. */
export function readVariant(pipeline: Pipeline, text: string, place: Place, mistakes: Mistakes): Variant {
  const variant: Record<string, string> = {};
  for (const clause of text.split(/, ?(?=[\w-]+=)/)) {
    const equals = clause.indexOf('=');
    if (equals < 1) {
      const owner = [...pipeline.axes.values()].find(({ values }) => values.has(clause));
      mistakes.add(place, `write it as ${owner ? `${owner.name}=${clause}` : 'AXIS=VALUE'}`);
      continue;
    }
    const axis = findAxis(pipeline.axes, clause.slice(0, equals), place, mistakes);
    const label = axis && findLabel(axis, clause.slice(equals + 1), place, mistakes);
    if (!axis || label === undefined) continue;
    if (Object.hasOwn(variant, axis.name)) mistakes.add(place, `it names the axis "${axis.name}" twice`);
    variant[axis.name] = label;
  }
  return variant;
}

/** The tables before any comparison, and the baseline that was asked for. */
export function plainTables(study: Study, options: TableOptions): { tables: Table[]; against?: Variant } {
  const { pipeline } = study.project;
  const mistakes = new Mistakes();
  const places = {
    against: optionPlace(`--against ${options.against}`),
    columns: optionPlace(`--columns ${options.columns}`),
  };
  const named = typeof options.against === 'string' ? options.against : undefined;
  const against = named === undefined ? {} : readVariant(pipeline, named, places.against, mistakes);
  const across = options.columns === undefined ? [] : [options.columns];
  for (const axis of across) findAxis(pipeline.axes, axis, places.columns, mistakes);
  mistakes.throwIfAny();

  const columns = chooseColumns(study.standings, { stages: options.stages, metrics: options.metric });
  const tables = buildTables(pipeline, study.standings, columns, [...Object.keys(against), ...across]);
  const labelsOf = (axis: string): string[] =>
    tables.flatMap(({ axes }) => axes.find(({ name }) => name === axis)?.labels ?? []);
  for (const [axis, label] of Object.entries(against)) {
    if (!labelsOf(axis).includes(label))
      mistakes.add(places.against, `no variant in the table has ${axis}=${label}; see --plan and --only`);
  }
  for (const axis of across)
    if (labelsOf(axis).length === 0) mistakes.add(places.columns, 'that axis reaches no stage in the table');
  mistakes.throwIfAny();
  return { tables, against: options.against === undefined ? undefined : against };
}

export async function studyTables(study: Study, options: TableOptions): Promise<Table[]> {
  const { tables, against } = plainTables(study, options);
  const compared: Table[] = [];
  for (const table of tables)
    compared.push(await compareTable(study, table, against ?? (await usualBaseline(study, table))));
  return compared;
}
