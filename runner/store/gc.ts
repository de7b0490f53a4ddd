/** Frees space. It keeps every known pipeline's latest results and unfinished attempts, and all that a live run uses. */
import { existsSync, lstatSync, mkdirSync, renameSync, rmdirSync } from 'node:fs';
import { readSubmission, type Submission, submissionsIn } from '../execute/submission.js';
import { namesIn, remove } from '../files.js';
import { groupBy } from '../groups.js';
import { shortKey } from './layout.js';
import { manifestsOnDisk } from './rebuild.js';
import type { Result } from './results.js';
import type { Store } from './store.js';
import { View } from './view.js';

export interface GcOptions {
  /** Results that were used within this many seconds stay too. */
  readonly keepRecent: number;
  /** Stages whose latest outputs go, while their digests stay. */
  readonly evict: readonly string[];
  /** Names of pipelines whose latest results no longer count. */
  readonly forget: readonly string[];
  /** Names of cluster jobs that have ended and may go. Any other keeps its folder, and the results that it reads. */
  readonly ended?: ReadonlySet<string>;
}

export interface Garbage {
  /** A stage's name, or what else it is. */
  readonly what: string;
  readonly kind: 'old results' | 'evicted outputs' | 'abandoned attempts' | 'leftovers';
  count: number;
  bytes: number;
}

interface Root {
  readonly pipeline: string;
  readonly stage: string;
  /** As JSON. */
  readonly variant: string;
  readonly result: string | null;
  readonly attempt: string | null;
}

function bytesUnder(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return namesIn(path).reduce((sum, name) => sum + bytesUnder(`${path}/${name}`), 0);
}

export class Collector {
  readonly #garbage = new Map<string, Garbage>();

  /** Unless `isReal`, nothing is removed. */
  constructor(
    readonly store: Store,
    readonly options: GcOptions,
    readonly isReal: boolean,
  ) {}

  #count(what: string, kind: Garbage['kind'], bytes: number): void {
    const garbage = this.#garbage.get(`${kind} ${what}`) ?? { what, kind, count: 0, bytes: 0 };
    garbage.count++;
    garbage.bytes += bytes;
    this.#garbage.set(`${kind} ${what}`, garbage);
  }

  #objectsOf({ outputs }: Result): string[] {
    const files = Object.values(outputs).flatMap(({ content }) => content.filter(({ type }) => type !== 'folder'));
    return files.map((entry) => this.store.objects.pathOf(entry));
  }

  collect(): Garbage[] {
    const { database, layout, results, claims, hasher } = this.store;
    for (const result of manifestsOnDisk(layout)) if (!results.byId(result.id)) results.adopt(result);
    const sql = 'SELECT pipeline, stage, json(variant) AS variant, result, attempt FROM latest';
    const roots = (): Root[] =>
      database.all<Root>(sql).filter(({ pipeline }) => !this.options.forget.includes(pipeline));
    // In one transaction, so that no run can start to count on a result between the choice and the removal.
    const held = this.isReal ? database.transaction(() => this.#dropResults(roots())) : this.#dropResults(roots());
    const attempts = new Set(roots().map(({ attempt }) => shortKey(attempt ?? '')));
    for (const name of namesIn(layout.folder('work'))) {
      const folder = `${layout.folder('work')}/${name}`;
      this.#unlessClaimed(name, () => {
        const submission = readSubmission(folder);
        if (submission ? !this.#isSpared(submission) : !attempts.has(name))
          this.#drop(
            folder,
            submission ? 'uncollected jobs' : 'folders of failed or killed jobs',
            'abandoned attempts',
          );
      });
    }
    for (const name of namesIn(layout.folder('results'))) this.#unlessClaimed(name, () => this.#dropUnpublished(name));
    if (this.isReal)
      for (const path of [`${layout.database}.damaged`, layout.folder('trash'), layout.folder('parsed')]) remove(path);
    this.#dropObjects(held);
    if (this.isReal) {
      claims.sweep();
      hasher.prune();
    }
    return [...this.#garbage.values()].sort((a, b) => b.bytes - a.bytes);
  }

  #isSpared({ name }: Submission): boolean {
    return !this.options.ended?.has(name);
  }

  #drop(path: string, what: string, kind: Garbage['kind']): void {
    this.#count(what, kind, bytesUnder(path));
    if (this.isReal) remove(path);
  }

  #unlessClaimed(name: string, work: () => void): void {
    const { claims } = this.store;
    if (this.isReal ? claims.take(name) : claims.holder(name)) return;
    try {
      work();
    } finally {
      claims.release(name);
    }
  }

  /** Gives the objects that are still wanted, and those that have been counted as garbage. */
  #dropResults(roots: readonly Root[]): { wanted: Set<string>; counted: Set<string> } {
    const { database, layout, results, claims } = this.store;
    const since = Math.min(Date.now() - this.options.keepRecent * 1000, ...claims.liveSince());
    const inUse = new Set(
      database.all<{ id: string }>('SELECT id FROM results WHERE used > ?', since).map(({ id }) => id),
    );
    for (const submission of submissionsIn(layout).values())
      if (this.#isSpared(submission)) for (const id of submission.reads) inUse.add(id);
    const latest = groupBy(roots, ({ result }) => result);
    const whole = new Set(roots.filter(({ stage }) => !this.options.evict.includes(stage)).map(({ result }) => result));
    const all = results.all();
    const hasBytes = (result: Result): boolean => !results.isEvicted(result) || existsSync(layout.result(result));
    const stays = ({ id }: Result): boolean => inUse.has(id) || whole.has(id);
    const wanted = new Set(
      all.filter((result) => stays(result) && hasBytes(result)).flatMap((result) => this.#objectsOf(result)),
    );
    const counted = new Set<string>();
    for (const result of all.filter((each) => !stays(each))) {
      const shownIn = latest.get(result.id) ?? [];
      const evictedFrom = shownIn.at(-1)?.stage;
      if (evictedFrom && !hasBytes(result)) continue;
      const own = [...new Set(this.#objectsOf(result))].filter((path) => !wanted.has(path) && !counted.has(path));
      for (const path of own) counted.add(path);
      const bytes = [...own, ...(evictedFrom ? [] : [`${layout.result(result)}.log`])].reduce(
        (sum, path) => sum + bytesUnder(path),
        0,
      );
      this.#count(evictedFrom ?? result.origin.stage, evictedFrom ? 'evicted outputs' : 'old results', bytes);
      if (!this.isReal) continue;
      for (const { pipeline, stage, variant } of shownIn)
        new View(layout, pipeline).hideOutputs({ stage, variant: JSON.parse(variant) }, result);
      this.#remove(result, evictedFrom !== undefined);
    }
    return { wanted, counted };
  }

  #remove(result: Result, keepDigests: boolean): void {
    const { database, layout, results } = this.store;
    const path = layout.result(result);
    if (keepDigests) results.markEvicted(result, 'removed by gc');
    else {
      database.run('DELETE FROM results WHERE id = ?', result.id);
      database.run('DELETE FROM keys WHERE key = ? AND result = ?', result.key, result.id);
      for (const suffix of ['.json', '.log', '.evicted']) remove(path + suffix);
    }
    // Moving is quick, and runs are kept waiting meanwhile. The bytes go later.
    mkdirSync(layout.folder('trash'), { recursive: true });
    if (existsSync(path)) renameSync(path, `${layout.folder('trash')}/${result.id}-${Date.now()}`);
  }

  /** What a run left that died while it was publishing. */
  #dropUnpublished(name: string): void {
    const { layout, results } = this.store;
    const folder = `${layout.folder('results')}/${name}`;
    const names = namesIn(folder);
    for (const entry of names) {
      const [id] = entry.split('.');
      if (!names.includes(`${id}.json`) && !results.byId(id))
        this.#drop(`${folder}/${entry}`, 'unfinished results', 'leftovers');
    }
    if (this.isReal && existsSync(folder) && namesIn(folder).length === 0) rmdirSync(folder);
  }

  #dropObjects({ wanted, counted }: { wanted: Set<string>; counted: Set<string> }): void {
    const root = this.store.layout.folder('objects');
    for (const path of namesIn(root).flatMap((shard) =>
      namesIn(`${root}/${shard}`).map((name) => `${root}/${shard}/${name}`),
    )) {
      // With a second link, it belongs to a result that a live run is publishing.
      if (wanted.has(path) || lstatSync(path, { throwIfNoEntry: false })?.nlink !== 1) continue;
      if (!counted.has(path)) this.#drop(path, 'files of no result', 'leftovers');
      else if (this.isReal) remove(path);
    }
  }
}
