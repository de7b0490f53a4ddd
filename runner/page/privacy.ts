/** A report is made to be sent away, so it holds no secret, and says nothing of where things lie on this machine. */
import { existsSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { isWithin } from '../files.js';
import { literally } from '../patterns.js';
import type { Pipeline } from '../read/model.js';
import { pathsOfStudy, Redactor, secretNames } from '../redactor.js';

const ELLIPSIS = '…';
/** From the root, or climbing out of the project. Not the path in a URL, or one that goes on from a variable. */
const PATH = /(?<![\p{L}\p{N}_.$})*/…-])(?:file:\/\/|~|(?:\.\.\/)*\.\.)?((?:\/[^\s/"'`:;,|&<>()[\]{}$]+)+)/gu;

/** `/^a/d` is a program for sed, not a path. */
function isPath(path: string): boolean {
  const [, top, ...rest] = path.split('/');
  if (top === 'dev') return false;
  return rest.length >= 2 || ['home', 'Users'].includes(top) || (/^\w/.test(top) && existsSync(`/${top}`));
}

export class Privacy {
  readonly #project: string;
  readonly #redactor: Redactor;
  readonly #folders: readonly [RegExp, string][];

  constructor(pipeline: Pipeline, artifacts: string) {
    this.#project = dirname(pipeline.file);
    this.#redactor = new Redactor(secretNames(pipeline), pathsOfStudy(pipeline, artifacts));
    const folders = [
      [artifacts, 'artifacts'],
      [this.#project, '.'],
    ];
    this.#folders = folders
      .filter(([folder]) => folder.length > 1)
      .map(([folder, name]) => [new RegExp(`(?<![\\w-])${literally(folder)}(?![\\w-])`, 'g'), name]);
  }

  /** For the sentences of a test set, in which other paths are only words. */
  readonly inSentence = (text: string): string => {
    // Secrets go first, since one may hold a folder's name.
    const masked = this.#redactor.withoutSecrets(text);
    if (!masked.includes('/')) return masked;
    return this.#redactor.hide(this.#folders.reduce((own, [folder, name]) => own.replace(folder, name), masked));
  };

  /** For settings, commands and messages. */
  readonly inText = (text: string): string => {
    const hidden = this.inSentence(text);
    if (!hidden.includes('/')) return hidden;
    return hidden.replace(PATH, (whole, path: string) =>
      whole.startsWith('..') || isPath(path) ? `${ELLIPSIS}/${basename(path)}` : whole,
    );
  };

  /** One of the user's files: by its path within the project, or else by its name alone. */
  readonly sourceName = (path: string): string =>
    isWithin(path, this.#project) ? relative(this.#project, path) || '.' : `${ELLIPSIS}/${basename(path)}`;
}
