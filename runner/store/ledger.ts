/** What one pipeline last did for each stage and variant. `gc` keeps these results, and `status` compares with them. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, relative, resolve } from 'node:path';
import { canonicalJson } from '../digest.js';
import type { Job, Variant } from '../expand/job.js';
import { unlessMissing } from '../files.js';
import { groupBy } from '../groups.js';
import type { Database } from './database.js';
import type { Layout } from './layout.js';
import type { Result } from './results.js';
import { type Slot, View } from './view.js';

/** In a pipeline's folder among the artifacts, names the file that it belongs to. */
export const PIPELINE_MARKER = '.pipeline';

export interface Latest extends Slot {
  /** The id of its last result. */
  readonly result: string | null;
  /** The key of an attempt since then, which is running or did not finish. */
  readonly attempt: string | null;
  readonly failure: string | null;
}

export function slotOf({ stage, variant }: Job): Slot {
  return { stage: stage.name, variant };
}

/** A pipeline's name, which is never that of a hidden folder. */
export function plainName(file: string): string {
  return basename(file, extname(file)).replace(/^\./, '_');
}

export const slotId = ({ stage, variant }: Slot): string => `${stage} ${canonicalJson(variant)}`;

export class Ledger {
  /** The pipeline file's path from the artifacts folder, which stays true when a project moves. */
  readonly pipeline: string;
  readonly #entries = new Map<string, Latest>();
  #byStage: Map<string, Latest[]> | undefined;
  #name: string;

  constructor(
    readonly layout: Layout,
    readonly database: Database,
    file: string,
  ) {
    this.pipeline = relative(layout.artifacts, file);
    this.#name = this.#chooseName();
    const sql = 'SELECT stage, json(variant) AS variant, result, attempt, failure FROM latest WHERE pipeline = ?';
    for (const row of database.all<Latest & { variant: string }>(sql, this.#name)) {
      const entry = { ...row, variant: JSON.parse(row.variant) as Variant };
      this.#entries.set(slotId(entry), entry);
    }
  }

  /** The name of its folder among the artifacts. */
  get name(): string {
    return this.#name;
  }

  get view(): View {
    return new View(this.layout, this.#name);
  }

  /** The file's own name, unless another pipeline that still exists has it. One that has moved hands it on. */
  #chooseName(): string {
    const known = this.database.get<{ name: string }>('SELECT name FROM pipelines WHERE file = ?', this.pipeline);
    if (known) return known.name;
    const file = resolve(this.layout.artifacts, this.pipeline);
    const plain = plainName(file);
    for (let count = 0; ; count++) {
      const name = count === 0 ? plain : `${plain}-${basename(dirname(file))}${count > 1 ? `-${count}` : ''}`;
      const owner = this.database.get<{ file: string }>('SELECT file FROM pipelines WHERE name = ?', name);
      if (!owner || !existsSync(resolve(this.layout.artifacts, owner.file))) return name;
    }
  }

  /** Makes the pipeline known to the store, before anything is written for it. */
  register(): void {
    this.database.transaction(() => {
      this.#name = this.#chooseName();
      this.database.run('REPLACE INTO pipelines VALUES (?, ?)', this.pipeline, this.#name);
    });
    const marker = `${this.view.root}/${PIPELINE_MARKER}`;
    if (unlessMissing(() => readFileSync(marker, 'utf8')) === this.pipeline) return;
    mkdirSync(this.view.root, { recursive: true });
    writeFileSync(marker, this.pipeline);
  }

  get isRegistered(): boolean {
    return this.database.get('SELECT 1 FROM pipelines WHERE file = ?', this.pipeline) !== undefined;
  }

  unregister(): void {
    this.database.transaction(() => {
      for (const entry of this.entries()) this.forget(entry);
      this.database.run('DELETE FROM pipelines WHERE file = ?', this.pipeline);
    });
    rmSync(`${this.view.root}/${PIPELINE_MARKER}`, { force: true });
  }

  entries(): Latest[] {
    return [...this.#entries.values()];
  }

  get(slot: Slot): Latest | undefined {
    return this.#entries.get(slotId(slot));
  }

  /** The last result of the same job or, failing that, of the stage's variant that is most like it. */
  nearest(slot: Slot): Latest | undefined {
    const own = this.get(slot);
    if (own?.result) return own;
    this.#byStage ??= groupBy(
      this.entries().filter(({ result }) => result),
      ({ stage }) => stage,
    );
    const likeness = ({ variant }: Slot): number =>
      Object.keys(variant).filter((axis) => variant[axis] === slot.variant[axis]).length;
    // It only words a reason, so a large grid is not searched to its end.
    const others = this.#byStage.get(slot.stage)?.slice(0, 200) ?? [];
    return others.reduce<Latest | undefined>(
      (best, entry) => (best && likeness(best) >= likeness(entry) ? best : entry),
      undefined,
    );
  }

  #write(entry: Latest): void {
    const { stage, variant, result, attempt, failure } = entry;
    const earlier = this.get(entry);
    // The axes have changed places in the file, and so in the folder's name.
    if (earlier && JSON.stringify(earlier.variant) !== JSON.stringify(variant)) this.forget(earlier);
    this.database.run(
      'REPLACE INTO latest VALUES (?, ?, ?, ?, ?, ?)',
      this.#name,
      stage,
      JSON.stringify(variant),
      result,
      attempt,
      failure,
    );
    this.#entries.set(slotId(entry), entry);
  }

  noteResult(slot: Slot, result: Result, withOutputs = true): void {
    const earlier = this.get(slot);
    const isKnown =
      earlier?.result === result.id &&
      earlier.attempt === null &&
      JSON.stringify(earlier.variant) === JSON.stringify(slot.variant);
    if (!isKnown) this.#write({ ...slot, result: result.id, attempt: null, failure: null });
    this.view.show(slot, result, { isKnown, withOutputs });
  }

  noteAttempt(slot: Slot, key: string, failure: string | null = null): void {
    this.#write({ ...slot, result: this.get(slot)?.result ?? null, attempt: key, failure });
  }

  forget(slot: Slot): void {
    const sql = 'DELETE FROM latest WHERE pipeline = ? AND stage = ? AND variant = ?';
    this.database.run(sql, this.#name, slot.stage, JSON.stringify(slot.variant));
    this.#entries.delete(slotId(slot));
    this.view.remove(slot);
  }
}
