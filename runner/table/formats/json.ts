/** Tables for programs: one record for each variant and metric, unrounded. */
import type { Score, ScoreRecord } from '../../api/scores.js';
import { type Cell, columnName, isFinal, type Table } from '../model.js';
import { starsOf } from '../wording.js';

export const TABLE_FORMAT = 1;

export const FIELDS = [
  'state',
  'mean',
  'sd',
  'n',
  'planned',
  'provisional',
  'baseline',
  'difference',
  'low',
  'high',
  'p',
  'stars',
  'test',
  'signature',
  'note',
] as const satisfies (keyof Score)[];

/** A number that is not final is never under `mean`, where a script would take it for one. */
export function summaryOf({ state, mean, sd, range, n, runs, comparison, signature }: Cell): Score {
  const test = comparison?.test;
  const reasons = runs.map(({ reason }) => reason);
  const notes = new Set([...reasons, comparison?.untested, range && `not averaged: from ${range.join(' to ')}`]);
  return {
    state,
    mean: isFinal(state) ? (mean ?? null) : null,
    sd: isFinal(state) ? (sd ?? null) : null,
    n,
    planned: runs.length,
    provisional: isFinal(state) ? null : (mean ?? null),
    baseline: comparison?.baseline ?? null,
    difference: comparison?.difference ?? null,
    low: test?.interval[0] ?? null,
    high: test?.interval[1] ?? null,
    p: test?.p ?? null,
    stars: starsOf(comparison),
    test: test?.over ?? null,
    signature: signature ?? null,
    note: [...notes].filter(Boolean).join('; ') || null,
  };
}

export function recordOf(cell: Cell): Omit<ScoreRecord, 'variant' | 'metric'> {
  const runs = cell.runs.map(({ replicate, state, value }) => ({
    replicate,
    state,
    value: isFinal(state) ? (value ?? null) : null,
  }));
  return { ...summaryOf(cell), runs };
}

export function scoreRecords(tables: readonly Table[]): ScoreRecord[] {
  return tables.flatMap(({ rows, columns }) =>
    rows.flatMap(({ variant, cells }) =>
      cells.flatMap((cell, place) => (cell ? { variant, metric: columnName(columns[place]), ...recordOf(cell) } : [])),
    ),
  );
}

export function jsonTables(tables: readonly Table[]): string {
  return JSON.stringify({ format: TABLE_FORMAT, results: scoreRecords(tables) }, null, 2);
}
