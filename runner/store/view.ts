/** `artifacts/<pipeline>/<stage>/<variant>/`: links with readable names to each job's latest result. */
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  type Stats,
  statSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { sha256 } from '../digest.js';
import { codeOf } from '../errors.js';
import { type Variant, variantLabel } from '../expand/job.js';
import { linkTarget, namesIn, unlessMissing } from '../files.js';
import { RESERVED_FILES } from '../read/work.js';
import { type Layout, STORE_FOLDER } from './layout.js';
import type { Result } from './results.js';

const UP_TO_STORE = `../../../${STORE_FOLDER}`;

export interface Slot {
  readonly stage: string;
  readonly variant: Variant;
}

export function folderName(variant: Variant): string {
  const label = variantLabel(variant) || 'default';
  return Buffer.byteLength(label) <= 240
    ? label
    : `${[...label].slice(0, 50).join('')}...${sha256(label).slice(0, 12)}`;
}

/** The inode is in it since a copy may keep a folder's date and drop its links. */
const dateOf = ({ ino }: Stats, { created }: Result): number => Date.parse(created) - 1000 - (ino % 1000);

function setDate(folder: string, ms: number): void {
  try {
    utimesSync(folder, ms / 1000, ms / 1000);
  } catch (error) {
    // Another user's folder: its links are read each time.
    if (codeOf(error) !== 'EPERM') throw error;
  }
}

export class View {
  readonly root: string;

  constructor(
    readonly layout: Layout,
    pipeline: string,
  ) {
    this.root = `${layout.artifacts}/${pipeline}`;
  }

  folderOf({ stage, variant }: Slot): string {
    return `${this.root}/${stage}/${folderName(variant)}`;
  }

  /** Relative, so that the artifacts folder can be moved. */
  #target(path: string): string {
    return UP_TO_STORE + path.slice(this.layout.store.length);
  }

  #links(result: Result, withOutputs: boolean): Map<string, string> {
    const base = this.#target(this.layout.result(result));
    const links = new Map<string, string>();
    for (const { fileName } of withOutputs ? Object.values(result.outputs) : []) {
      const [name] = fileName.split('/');
      links.set(name, `${base}/${name}`);
    }
    return links.set(RESERVED_FILES.log, `${base}.log`).set(RESERVED_FILES.manifest, `${base}.json`);
  }

  #link(path: string, target: string): void {
    const inTheWay = lstatSync(path, { throwIfNoEntry: false });
    if (inTheWay?.isSymbolicLink()) unlinkSync(path);
    // An editor may have put a file of the user's in the link's place.
    else if (inTheWay) renameSync(path, `${path}.edited-${Date.now()}`);
    try {
      symlinkSync(target, path);
    } catch (error) {
      // Another run of the same pipeline was quicker.
      if (linkTarget(path) === undefined) throw error;
    }
  }

  /** Removes the links into the store, or into that part of it, and nothing that the user has put there. */
  #clear(folder: string, kept?: ReadonlyMap<string, string>, into = UP_TO_STORE): void {
    for (const name of namesIn(folder)) {
      const path = `${folder}/${name}`;
      if (!kept?.has(name) && linkTarget(path)?.startsWith(into)) unlessMissing(() => unlinkSync(path));
    }
  }

  /**
   * With `isKnown`, the folder has shown this result before. A folder whose links are sound is dated back to its result.
   * Any change among them moves that date, so one look does for all.
   */
  show(slot: Slot, result: Result, { isKnown = false, withOutputs = true } = {}): void {
    const folder = this.folderOf(slot);
    const stats = isKnown && withOutputs ? statSync(folder, { throwIfNoEntry: false }) : undefined;
    if (stats && Math.round(stats.mtimeMs) === dateOf(stats, result)) return;
    const links = this.#links(result, withOutputs);
    const isSound = (): boolean => [...links].every(([name, target]) => linkTarget(`${folder}/${name}`) === target);
    if (!withOutputs) this.hideOutputs(slot, result);
    if (!isKnown || !isSound()) {
      if (mkdirSync(folder, { recursive: true }) === undefined) this.#clear(folder, links);
      for (const [name, target] of links) this.#link(`${folder}/${name}`, target);
    }
    if (!withOutputs) return;
    setDate(folder, dateOf(stats ?? statSync(folder), result));
    // Another run may have been at work on it meanwhile.
    if (!isSound()) setDate(folder, Date.now());
  }

  /** For a result whose bytes are gone. Its log and manifest stay. */
  hideOutputs(slot: Slot, result: Result): void {
    this.#clear(this.folderOf(slot), undefined, `${this.#target(this.layout.result(result))}/`);
  }

  showFailure(slot: Slot, log: string): void {
    mkdirSync(this.folderOf(slot), { recursive: true });
    this.#link(`${this.folderOf(slot)}/${RESERVED_FILES.failure}`, this.#target(log));
  }

  remove(slot: Slot): void {
    this.#clear(this.folderOf(slot));
    for (const folder of [this.folderOf(slot), `${this.root}/${slot.stage}`]) {
      if (unlessMissing(() => readdirSync(folder))?.length === 0) unlessMissing(() => rmdirSync(folder));
    }
  }

  /** What the links say, for rebuilding a lost database. */
  shownResults(): (Slot & { result: string })[] {
    return namesIn(this.root).flatMap((stage) =>
      namesIn(`${this.root}/${stage}`).flatMap((name) => {
        const result = /(\w+)\.json$/.exec(
          linkTarget(`${this.root}/${stage}/${name}/${RESERVED_FILES.manifest}`) ?? '',
        )?.[1];
        const pairs = name === 'default' ? [] : name.split(',').map((pair) => /^([^=]+)=(.*)$/s.exec(pair) ?? []);
        const variant = Object.fromEntries(
          pairs.map(([, axis, label = '']) => [axis, label.replace(/(%[\dA-F]{2})+/g, decodeURIComponent)]),
        );
        return result ? [{ stage, variant, result }] : [];
      }),
    );
  }
}
