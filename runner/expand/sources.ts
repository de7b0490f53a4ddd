/** The user's own files: where a written path leads, and whether anything is there. */
import { readdirSync, type Stats } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, isAbsolute, join, normalize } from 'node:path';
import { type Mistakes, type Place, shownPath } from '../errors.js';
import { statOf } from '../files.js';
import { RESTORED_FOLDER } from '../read/restored.js';
import type { InputSpec } from '../stage.js';
import type { Content } from '../store/content.js';
import { closest } from '../words.js';
import type { SourceInput } from './job.js';
import type { ScalarValue } from './values.js';

/** Why the path cannot be an input of that kind, if it cannot. */
export function faultInSource(path: string, stats: Stats | undefined, kind: InputSpec['kind']): string | undefined {
  if (!stats) {
    const near = statOf(dirname(path))?.isDirectory() && closest(basename(path), readdirSync(dirname(path)));
    return `${shownPath(path)} does not exist${near ? `; did you mean "${near}"?` : ''}`;
  }
  if (kind === 'file' && stats.isDirectory()) return `${shownPath(path)} is a folder, where a file is needed`;
  if (kind === 'folder' && !stats.isDirectory()) return `${shownPath(path)} is a file, where a folder is needed`;
  return undefined;
}

export class Sources {
  readonly #stats = new Map<string, Stats | undefined>();
  readonly #globs = new Map<string, string[]>();

  constructor(readonly mistakes: Mistakes) {}

  stat(path: string): Stats | undefined {
    if (!this.#stats.has(path)) this.#stats.set(path, statOf(path));
    return this.#stats.get(path);
  }

  source(path: string, kind: InputSpec['kind'], place: Place, leftOut?: Content): SourceInput {
    if (leftOut && !this.stat(path)) return { kind: 'source', path, place, leftOut };
    const fault = faultInSource(path, this.stat(path), kind);
    if (fault) this.mistakes.add(place, fault);
    return { kind: 'source', path, place };
  }

  /** What one item of `files` names, by path from the stage's folder. */
  files({ text, place }: ScalarValue, folder: string): [string, SourceInput][] {
    if (isAbsolute(text) || text.startsWith('~') || text === '') {
      this.mistakes.add(place, `"files" takes paths from the pipeline file; give "${text}" under "inputs"`);
      return [];
    }
    const isPattern = /[*?[{]/.test(text) && !this.stat(join(folder, text));
    const names = isPattern ? this.#glob(text, folder) : [normalize(text).replace(/\/$/, '')];
    if (names.length === 0) this.mistakes.add(place, `no file matches ${text}`);
    return names.map((name) => [name, this.source(join(folder, name), 'any', place)]);
  }

  #glob(pattern: string, cwd: string): string[] {
    const { globSync } = createRequire(import.meta.url)('tinyglobby') as typeof import('tinyglobby');
    const id = `${cwd}\0${pattern}`;
    const names =
      this.#globs.get(id) ?? globSync(pattern, { cwd, ignore: ['**/__pycache__', `**/${RESTORED_FOLDER}`] });
    this.#globs.set(id, names);
    return names;
  }
}
