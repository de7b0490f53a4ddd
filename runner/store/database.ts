/** The SQLite index of the store. All in it but the history of runs can be rebuilt from the manifests. */
import { statfsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, UsageError } from '../errors.js';

const FORMAT = 1;

const SCHEMA = `
  CREATE TABLE results (id TEXT PRIMARY KEY, key TEXT NOT NULL, used INTEGER NOT NULL, manifest TEXT NOT NULL);
  CREATE TABLE keys (key TEXT PRIMARY KEY, result TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE stamps (inode TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, path TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE pipelines (file TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
  CREATE TABLE latest (
    pipeline TEXT NOT NULL, stage TEXT NOT NULL, variant TEXT NOT NULL, result TEXT, attempt TEXT, failure TEXT,
    PRIMARY KEY (pipeline, stage, variant)
  ) WITHOUT ROWID;
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY, owner TEXT NOT NULL, pipeline TEXT NOT NULL, arguments TEXT NOT NULL,
    started INTEGER NOT NULL, ended INTEGER, outcome TEXT, cached INTEGER, jobs TEXT
  );
  PRAGMA user_version = ${FORMAT};
`;

/** By statfs's magic number. WAL needs shared memory, which these do not give across machines. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, 'NFS'],
  [0x517b, 'SMB'],
  [0xff534d42, 'CIFS'],
  [0xfe534d42, 'SMB2'],
  [0x0bd00bd0, 'Lustre'],
  [0x47504653, 'GPFS'],
  [0x19830326, 'BeeGFS'],
  [0xaad7aaea, 'PanFS'],
  [0x00c36400, 'Ceph'],
  [0x5346414f, 'AFS'],
  [0x6b414653, 'AFS'],
  [0x01021997, '9P'],
  [0x65735546, 'FUSE'],
]);

export function networkFileSystem(magic: number): string | undefined {
  return NETWORK_FILE_SYSTEMS.get(magic >>> 0);
}

export function journalModeFor(magic: number): 'wal' | 'delete' {
  return networkFileSystem(magic) ? 'delete' : 'wal';
}

/** A row that SQLite reads without complaint, but that is not what was written. */
export class DamagedDatabase extends Error {
  readonly code = 'SQLITE_CORRUPT';
}

export function isDamage(error: unknown): boolean {
  const isSchemaLost =
    codeOf(error) === 'SQLITE_ERROR' &&
    /no such|malformed JSON|unsupported file format|already exists/.test(String(error));
  return isSchemaLost || /^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(codeOf(error));
}

export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: Sqlite.Transaction<(work: () => unknown) => unknown>;
  #hasWal = false;
  #sharedRead: NodeJS.Immediate | undefined;

  /** Without a path, the database lives in memory. */
  constructor(path?: string) {
    // Naming the addon saves a search for it.
    const nativeBinding = createRequire(import.meta.url).resolve('better-sqlite3/build/Release/better_sqlite3.node');
    this.#sqlite = new Sqlite(path ?? ':memory:', { timeout: 60_000, nativeBinding });
    try {
      this.#transaction = this.#sqlite.transaction((work) => work());
      if (path) this.#chooseJournal(journalModeFor(statfsSync(dirname(path)).type));
      if (this.#format() > FORMAT) throw new UsageError(`${path} was written by a later Graftline; upgrade to use it`);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #chooseJournal(mode: 'wal' | 'delete'): void {
    // Changing the mode does not wait for a lock, as other statements do.
    for (let tries = 1; this.#sqlite.pragma('journal_mode', { simple: true }) !== mode && tries <= 200; tries++) {
      try {
        this.#sqlite.pragma(`journal_mode = ${mode}`);
        break;
      } catch (error) {
        if (!codeOf(error).startsWith('SQLITE_BUSY')) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }
    }
    this.#hasWal = this.#sqlite.pragma('journal_mode', { simple: true }) === 'wal';
    this.#sqlite.pragma('synchronous = NORMAL');
  }

  #format(): number {
    return this.#sqlite.pragma('user_version', { simple: true }) as number;
  }

  /** Gives a new database its tables and, in the same transaction, its rows. */
  initialize(fill: () => void): void {
    if (this.#format() > 0) return;
    this.transaction(() => {
      if (this.#format() > 0) return;
      this.#sqlite.exec(SCHEMA);
      fill();
    });
  }

  #statement(sql: string): Sqlite.Statement {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#sqlite.prepare(sql));
    return this.#statements.get(sql) as Sqlite.Statement;
  }

  /**
   * Until this process next writes or waits, its reads see one state and take their lock once, which is most of their
   * cost. Without WAL that would keep other processes from writing, so nothing changes.
   */
  shareReads(): void {
    if (this.#sharedRead || !this.#hasWal || this.#sqlite.inTransaction) return;
    this.#statement('BEGIN').run();
    this.#sharedRead = setImmediate(() => this.#endSharedRead());
  }

  #endSharedRead(): void {
    if (!this.#sharedRead) return;
    clearImmediate(this.#sharedRead);
    this.#sharedRead = undefined;
    // After some errors, SQLite has ended it already.
    if (this.#sqlite.inTransaction) this.#statement('ROLLBACK').run();
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  run(sql: string, ...values: unknown[]): Sqlite.RunResult {
    this.#endSharedRead();
    return this.#statement(sql).run(...values);
  }

  transaction<T>(work: () => T): T {
    this.#endSharedRead();
    return this.#sqlite.inTransaction ? work() : (this.#transaction.immediate(work) as T);
  }

  close(): void {
    clearImmediate(this.#sharedRead);
    this.#sqlite.close();
  }
}
