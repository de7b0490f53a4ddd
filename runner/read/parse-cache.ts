/** Keeps the trees of large pipeline files in the store, since parsing one takes longer than checking all its jobs. */
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { sha256 } from '../digest.js';
import { codeOf } from '../errors.js';
import { VERSION } from '../version.js';
import { type Flat, flatten, unflatten } from './flat-tree.js';
import type { Node } from './tree.js';
import type { Parsed } from './yaml.js';

/** Below this many characters, parsing is as quick. */
const WORTH_KEEPING = 16_000;
const FORMAT = 2;

interface Kept extends Parsed {
  readonly text: string;
}

/** The cache only saves time, so a disk that is full or read-only is no fault. */
function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codeOf(error).startsWith('E')) return undefined;
    throw error;
  }
}

export class ParseCache {
  readonly #unsaved = new Map<string, Kept>();

  /** Without a folder, it keeps nothing. */
  constructor(readonly folder?: string) {}

  #pathOf(file: string): string {
    return `${this.folder}/${sha256(`${VERSION} ${FORMAT} ${file}`).slice(0, 24)}`;
  }

  #recall(file: string): Kept | undefined {
    const path = this.#pathOf(file);
    // A tree holds commands, so another user's is not believed.
    if (unlessRefused(() => statSync(path).uid) !== process.getuid?.()) return undefined;
    const bytes = unlessRefused(() => readFileSync(path));
    if (!bytes || bytes.toString('latin1', 0, 64) !== sha256(bytes.subarray(64))) return undefined;
    const kept: Omit<Kept, 'tree'> & { tree: Flat } = JSON.parse(bytes.toString('utf8', 64));
    return { ...kept, tree: unflatten(kept.tree, file) };
  }

  async parse(text: string, file: string): Promise<Node> {
    const isKept = this.folder !== undefined && text.length >= WORTH_KEEPING;
    const earlier = isKept ? this.#recall(file) : undefined;
    if (earlier?.text === text) return earlier.tree;
    const spliced = earlier && (await import('./splice.js')).splice(earlier, earlier.text, text);
    const parsed = spliced ? { ...earlier, tree: spliced } : (await import('./yaml.js')).parseYaml(text, file);
    // Aliases can make a tree far larger than its text.
    if (isKept && parsed.values <= text.length) this.#unsaved.set(file, { ...parsed, text });
    return parsed.tree;
  }

  /** Called once the store exists. */
  save(): void {
    for (const [file, kept] of this.#unsaved) {
      const json = Buffer.from(JSON.stringify({ ...kept, tree: flatten(kept.tree) }));
      const partial = `${this.#pathOf(file)}.${process.pid}`;
      unlessRefused(() => {
        mkdirSync(this.folder ?? '', { recursive: true });
        writeFileSync(partial, Buffer.concat([Buffer.from(sha256(json)), json]));
        renameSync(partial, this.#pathOf(file));
      });
    }
    this.#unsaved.clear();
  }
}
