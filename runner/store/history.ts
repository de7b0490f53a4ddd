/** Past runs. */
import type { Variant } from '../expand/job.js';
import type { Store } from './store.js';

export type RunEnd = 'succeeded' | 'failed' | 'interrupted' | 'detached';

/** A job that was not served from the cache. */
export interface JobRecord {
  readonly stage: string;
  readonly variant: Variant;
  readonly status: string;
  readonly reason: string;
  readonly seconds?: number;
  readonly result?: string;
}

export interface RunRecord {
  readonly id: number;
  readonly pipeline: string;
  readonly arguments: readonly string[];
  /** In ISO 8601. */
  readonly started: string;
  readonly seconds?: number;
  readonly outcome: RunEnd | 'running' | 'killed';
  readonly cached: number;
  readonly jobs: readonly JobRecord[];
}

interface Row {
  readonly id: number;
  readonly owner: string;
  readonly pipeline: string;
  readonly arguments: string;
  readonly started: number;
  readonly ended: number | null;
  readonly outcome: RunEnd | null;
  readonly cached: number | null;
  readonly jobs: string | null;
}

export function beginRun({ database, claims }: Store, pipeline: string, args: readonly string[]): number {
  const sql = 'INSERT INTO runs (owner, pipeline, arguments, started) VALUES (?, ?, ?, ?)';
  return Number(database.run(sql, claims.me, pipeline, JSON.stringify(args), Date.now()).lastInsertRowid);
}

export function endRun(
  { database }: Store,
  id: number,
  outcome: RunEnd,
  cached: number,
  jobs: readonly JobRecord[],
): void {
  const sql = 'UPDATE runs SET ended = ?, outcome = ?, cached = ?, jobs = ? WHERE id = ?';
  database.run(sql, Date.now(), outcome, cached, JSON.stringify(jobs), id);
}

/** The latest runs of one pipeline or of all, newest first. */
export function pastRuns(
  { database, claims }: Store,
  pipeline: string | undefined,
  limit: number,
  id?: number,
): RunRecord[] {
  const sql =
    'SELECT * FROM runs WHERE pipeline = coalesce(?, pipeline) AND id = coalesce(?, id) ORDER BY id DESC LIMIT ?';
  return database.all<Row>(sql, pipeline ?? null, id ?? null, limit).map((row) => ({
    id: row.id,
    pipeline: row.pipeline,
    arguments: JSON.parse(row.arguments),
    started: new Date(row.started).toISOString(),
    seconds: row.ended === null ? undefined : (row.ended - row.started) / 1000,
    outcome: row.outcome ?? (claims.isLive(row.owner) ? 'running' : 'killed'),
    cached: row.cached ?? 0,
    jobs: JSON.parse(row.jobs ?? '[]'),
  }));
}
