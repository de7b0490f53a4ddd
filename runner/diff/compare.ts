/** Two variants side by side: their settings, their scores and their sentences. */
import type { Variant } from '../expand/job.js';
import { groupBy } from '../groups.js';
import { buildTables } from '../table/build.js';
import { chooseColumns } from '../table/columns.js';
import { compareTable } from '../table/compare.js';
import type { Cell, Column, Table } from '../table/model.js';
import type { Study } from '../table/study.js';
import { variantFinder } from '../table/variants.js';
import { type SentenceChanges, sentenceChanges } from './sentences.js';
import { type SettingChange, settingChanges } from './settings.js';
import { setupsOf, sidesOf } from './sides.js';

export interface ScorePair {
  readonly column: Column;
  readonly a: Cell | null;
  /** Holds the comparison. */
  readonly b: Cell | null;
}

export interface Diff {
  readonly a: Variant;
  readonly b: Variant;
  readonly settings: readonly SettingChange[];
  readonly scores: readonly ScorePair[];
  /** The same cells as tables of two rows, for their notes. */
  readonly tables: readonly Table[];
  readonly sentences: readonly SentenceChanges[];
}

export interface DiffOptions {
  readonly metric?: readonly string[];
  readonly limit: number;
}

/** With no `first`, it is the baseline. */
export async function diffVariants(
  study: Study,
  first: string | undefined,
  second: string,
  { metric, limit }: DiffOptions,
): Promise<Diff> {
  const { project } = study;
  const all = chooseColumns(study.standings, { metrics: metric });
  const { sides, apart } = sidesOf(project, [first, second], all);
  const [a, b] = sides;
  const standings = new Map([...study.standings].filter(([job]) => a.ends.has(job) || b.ends.has(job)));
  const stages = new Set([...standings.keys()].map(({ stage }) => stage.name));
  const columns = all.filter(({ stage }) => stages.has(stage));
  const tables: Table[] = [];
  const scores: ScorePair[] = [];
  for (const whole of buildTables(project.pipeline, standings, columns, apart)) {
    const find = variantFinder(whole.rows);
    const [one, other] = sides.map(({ choice }) => find(choice));
    if (one === other) continue;
    const table = await compareTable(study, { ...whole, rows: [one, other].flatMap((row) => row ?? []) }, a.choice);
    const [before, after] = sides.map(({ choice }) => variantFinder(table.rows)(choice)?.cells);
    tables.push(table);
    scores.push(...table.columns.map((column, at) => ({ column, a: before?.[at] ?? null, b: after?.[at] ?? null })));
  }
  const sentences: SentenceChanges[] = [];
  for (const ofStage of groupBy(scores, ({ column }) => column.stage).values())
    sentences.push(...(await sentenceChanges(study, ofStage, limit)));
  const settings = settingChanges(setupsOf(a, b), setupsOf(b, a), [...project.pipeline.stages.keys()]);
  return { a: a.variant, b: b.variant, settings, scores, tables, sentences };
}
