/** Opens the store, and mends its database when that turns out to be damaged. */
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf, shownPath } from '../errors.js';
import { realPath } from '../files.js';
import { Claims } from './claims.js';
import { Database, isDamage } from './database.js';
import { isFullDisk } from './disk.js';
import { Hasher } from './hasher.js';
import type { Layout } from './layout.js';
import { Ledger } from './ledger.js';
import { Objects } from './objects.js';
import { rebuildDatabase } from './rebuild.js';
import { Results } from './results.js';

export type Access = 'read' | 'write';

export class Store {
  readonly hasher: Hasher;
  readonly objects: Objects;
  readonly results: Results;

  constructor(
    readonly layout: Layout,
    readonly database: Database,
    readonly claims: Claims,
  ) {
    this.hasher = new Hasher(database);
    this.objects = new Objects(layout, this.hasher);
    this.results = new Results(layout, database);
  }

  ledgerOf(pipelineFile: string): Ledger {
    return new Ledger(this.layout, this.database, realPath(pipelineFile));
  }
}

function cannotWrite(error: unknown): boolean {
  return isFullDisk(error) || /^(EROFS|EACCES|SQLITE_(READONLY|CANTOPEN|IOERR))/.test(codeOf(error));
}

function openDatabase(layout: Layout, path?: string): Database {
  const database = new Database(path);
  try {
    database.initialize(() => rebuildDatabase(layout, database));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** A command that only reads makes no store, and works on a disk that is full or read-only. */
function connect(layout: Layout, access: Access): Database {
  if (access === 'read' && !existsSync(layout.store)) return openDatabase(layout);
  try {
    mkdirSync(layout.store, { recursive: true });
    return openDatabase(layout, layout.database);
  } catch (error) {
    if (access === 'read' && cannotWrite(error) && !isDamage(error)) return openDatabase(layout);
    throw error;
  }
}

const inodeOf = (path: string): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** Moves a damaged database out of the way, unless another process has replaced it since. */
async function setAside(layout: Layout, claims: Claims, damaged: bigint | undefined): Promise<void> {
  claims.enter();
  while (claims.take('database')) await sleep(50);
  if (damaged !== undefined && inodeOf(layout.database) === damaged) {
    for (const suffix of ['-wal', '-shm', '-journal']) rmSync(layout.database + suffix, { force: true });
    renameSync(layout.database, `${layout.database}.damaged`);
  }
  claims.release('database');
}

/** Does some work on the store. After damage to the database, the work is done again on a rebuilt one. */
export async function withStore<T>(layout: Layout, access: Access, work: (store: Store) => Promise<T>): Promise<T> {
  const claims = new Claims(layout);
  try {
    for (let attempt = 1; ; attempt++) {
      const inode = inodeOf(layout.database);
      let database: Database | undefined;
      try {
        if (access === 'write') claims.enter();
        database = connect(layout, access);
        const store = new Store(layout, database, claims);
        const outcome = await work(store);
        saveStamps(store);
        return outcome;
      } catch (error) {
        if (!isDamage(error) || attempt === 3) throw error;
        process.stderr.write(
          `warning: ${shownPath(layout.database)} is damaged (${messageOf(error)}); rebuilding it from the manifests\n`,
        );
      } finally {
        database?.close();
      }
      await setAside(layout, claims, inode);
    }
  } finally {
    claims.leave();
  }
}

/** Stamps only save time, so the command has succeeded even where they cannot be written. */
function saveStamps({ hasher }: Store): void {
  try {
    hasher.save();
  } catch (error) {
    if (!codeOf(error).startsWith('SQLITE')) throw error;
  }
}
