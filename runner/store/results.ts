/** Results: immutable records of what a key gave. The manifest on disk is the truth, and the database its index. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { sha256 } from '../digest.js';
import type { Variant } from '../expand/job.js';
import { namesIn, unlessMissing } from '../files.js';
import type { KeyParts } from '../key/parts.js';
import type { Json, Metrics } from '../stage.js';
import type { Content } from './content.js';
import { DamagedDatabase, type Database } from './database.js';
import type { Layout } from './layout.js';

export const MANIFEST_FORMAT = 1;

export interface StoredOutput {
  readonly fileName: string;
  readonly content: Content;
}

/** Says that a person, not a run, vouches for these outputs under this key. */
export interface Acceptance {
  /** The result whose outputs were kept. */
  readonly from: string;
  readonly by: string;
  readonly changes: readonly string[];
}

export interface Manifest {
  readonly format: typeof MANIFEST_FORMAT;
  readonly key: string;
  readonly parts: KeyParts;
  /** The job that first asked for it. Others may share it. */
  readonly origin: { readonly pipeline: string; readonly stage: string; readonly variant: Variant };
  /** Where each input came from: a path from the pipeline file, or `stage.output`. */
  readonly sources: Readonly<Record<string, string>>;
  readonly outputs: Readonly<Record<string, StoredOutput>>;
  readonly metrics: Metrics;
  /** In ISO 8601. */
  readonly created: string;
  readonly seconds: number;
  readonly provenance: Readonly<Record<string, Json>>;
  readonly accepted?: Acceptance;
}

export interface Result extends Manifest {
  /** The start of the manifest's own digest, by which damage to it shows. */
  readonly id: string;
}

const idOf = (manifestText: string): string => sha256(manifestText).slice(0, 16);

export function resultOf(manifest: Manifest): Result {
  return { ...manifest, id: idOf(JSON.stringify(manifest)) };
}

export function textOf({ id, ...manifest }: Result): string {
  return JSON.stringify(manifest);
}

/** Undefined if the manifest is gone, has changed, or is of a later format. */
export function readManifest(folder: string, id: string): Result | undefined {
  const text = unlessMissing(() => readFileSync(`${folder}/${id}.json`, 'utf8'));
  if (text === undefined || idOf(text) !== id) return undefined;
  const manifest: Manifest = JSON.parse(text);
  return manifest.format === MANIFEST_FORMAT ? { ...manifest, id } : undefined;
}

/** The sound manifests in one key's folder, oldest first. */
export function manifestsIn(folder: string): Result[] {
  const ids = namesIn(folder).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
  return ids.flatMap((id) => readManifest(folder, id) ?? []).sort(byAge);
}

export function byAge(a: Result, b: Result): number {
  return Date.parse(a.created) - Date.parse(b.created);
}

interface Row {
  readonly id: string;
  readonly manifest: string;
}

function parseRow({ id, manifest }: Row): Result {
  if (typeof manifest !== 'string' || idOf(manifest) !== id)
    throw new DamagedDatabase(`the record of the result ${id} has changed`);
  const result = JSON.parse(manifest);
  result.id = id;
  return result;
}

export class Results {
  constructor(
    readonly layout: Layout,
    readonly database: Database,
  ) {}

  /** The result that a key points to. */
  current(key: string): Result | undefined {
    const row = this.database.get<Row>(
      'SELECT id, manifest FROM keys JOIN results ON id = result WHERE keys.key = ?',
      key,
    );
    if (row) {
      const result = parseRow(row);
      if (result.key !== key) throw new DamagedDatabase(`the key ${key} points to another's result`);
      return result;
    }
    // A run may have died between writing a manifest and recording it.
    const unrecorded = manifestsIn(this.layout.resultsOf(key)).findLast((result) => result.key === key);
    if (unrecorded) this.record(unrecorded);
    return unrecorded;
  }

  byId(id: string): Result | undefined {
    const row = this.database.get<Row>('SELECT id, manifest FROM results WHERE id = ?', id);
    return row && parseRow(row);
  }

  all(): Result[] {
    return this.database.all<Row>('SELECT id, manifest FROM results').map(parseRow);
  }

  /** The moment at which a result comes to exist. Its outputs must be in place. */
  writeManifest(result: Result): void {
    const path = `${this.layout.result(result)}.json`;
    mkdirSync(this.layout.resultsOf(result.key), { recursive: true });
    const partial = `${path}.${process.pid}`;
    // A result that took a while to make is worth a wait for the disk.
    writeFileSync(partial, textOf(result), { mode: 0o444, flush: result.seconds > 5 });
    renameSync(partial, path);
  }

  /** Indexes the result and points its key to it. */
  record(result: Result): void {
    const { id, key, created } = result;
    this.database.transaction(() => {
      this.database.run('REPLACE INTO results VALUES (?, ?, ?, ?)', id, key, Date.parse(created), textOf(result));
      this.database.run('REPLACE INTO keys VALUES (?, ?)', key, id);
    });
  }

  /** Indexes a manifest that was found on disk. Its key moves to it only from an older result. */
  adopt(result: Result): void {
    this.database.transaction(() => {
      const current = this.current(result.key);
      for (const each of [result, current ?? result].sort(byAge)) this.record(each);
    });
  }

  /** Tells `gc` that a live run counts on the results. False if `gc` has taken one already. */
  markUsed(results: readonly Result[]): boolean {
    const ids = [...new Set(results.map(({ id }) => id))];
    const sql = 'UPDATE results SET used = ? WHERE id IN (SELECT value FROM json_each(?))';
    return this.database.run(sql, Date.now(), JSON.stringify(ids)).changes === ids.length;
  }

  /** `gc --evict` or an archive dropped its bytes on purpose; its digests still serve the keys that follow from it. */
  isEvicted(result: Result): boolean {
    return existsSync(`${this.layout.result(result)}.evicted`);
  }

  markEvicted(result: Result, how: 'removed by gc' | 'left out of the archive'): void {
    writeFileSync(`${this.layout.result(result)}.evicted`, how);
  }

  howEvicted(result: Result): string {
    return unlessMissing(() => readFileSync(`${this.layout.result(result)}.evicted`, 'utf8')) || 'removed by gc';
  }
}
