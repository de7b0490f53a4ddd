/** Where the paths that a pipeline writes lead. In a restored project, some lead to the archive's copies. */
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, normalize, resolve } from 'node:path';
import type { Place } from '../errors.js';
import type { Content } from '../store/content.js';
import { type Restored, readRestored } from './restored.js';

/** Relative to the file where the path was written, or to the working directory if it was typed there. */
export function pathFrom(text: string, { file, line }: Place): string {
  return text.startsWith('~/') ? join(homedir(), text.slice(2)) : resolve(line === 0 ? '.' : dirname(file), text);
}

export function isRelative(text: string): boolean {
  return !isAbsolute(text) && !text.startsWith('~/');
}

export interface WrittenPath {
  readonly text: string;
  readonly place: Place;
  readonly path: string;
  readonly isMoved: boolean;
}

export class Paths {
  readonly restored: Restored | undefined;
  readonly #moved = new Map<string, string>();
  readonly #leftOut = new Map<string, Content>();
  readonly #written = new Map<string, WrittenPath>();

  /** `home` is the pipeline file's folder. */
  constructor(readonly home: string) {
    this.restored = readRestored(home);
    for (const { folder, written, to } of this.restored?.moved ?? [])
      this.#moved.set(`${resolve(home, folder)}\0${normalize(written)}`, resolve(home, to));
    for (const { path, content } of this.restored?.leftOut ?? []) this.#leftOut.set(resolve(home, path), content);
  }

  /** Of an included file, a module or an input. */
  resolve(text: string, place: Place): string {
    const id = `${place.file}\0${text}`;
    const known = this.#written.get(id);
    if (known) return known.path;
    const mayHaveMoved = this.#moved.size > 0 && place.line > 0;
    const copy = mayHaveMoved ? this.#moved.get(`${dirname(place.file)}\0${normalize(text)}`) : undefined;
    const path = copy ?? pathFrom(text, place);
    this.#written.set(id, { text, place, path, isMoved: copy !== undefined });
    return path;
  }

  /** All that has been resolved, in that order. */
  get written(): WrittenPath[] {
    return [...this.#written.values()];
  }

  leftOutAt(path: string): Content | undefined {
    return this.#leftOut.get(path);
  }
}
