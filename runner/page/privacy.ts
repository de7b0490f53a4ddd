/** A report is made to be sent away, so it holds no secret, and says nothing of where things lie on this machine. */

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, relative } from 'node:path';
import { secretPieces, secretsOf } from '../execute/environment.js';
import { literally } from '../patterns.js';
import type { Pipeline } from '../read/model.js';
import { isWithin } from '../read/work.js';

const ELLIPSIS = '…';
/** From the root, or climbing out of the project. Not the path in a URL, or one that goes on from a variable. */
const PATH = /(?<![\p{L}\p{N}_.$})*/…-])(?:file:\/\/|(?:\.\.\/)*\.\.)?((?:\/[^\s/"'`:;,|&<>()[\]{}$]+)+)/gu;

/** `/^a/d` is a program for sed, not a path. */
function isPath(path: string): boolean {
  const [, top, ...rest] = path.split('/');
  if (top === 'dev') return false;
  return rest.length >= 2 || ['home', 'Users'].includes(top) || (/^\w/.test(top) && existsSync(`/${top}`));
}

export class Privacy {
  readonly #project: string;
  readonly #secrets: readonly string[];
  readonly #folders: readonly [RegExp, string][];

  /** `also` hides whatever else the caller knows of. */
  constructor(
    pipeline: Pipeline,
    artifacts: string,
    readonly also: (text: string) => string = (text) => text,
  ) {
    this.#project = dirname(pipeline.file);
    const names = [...pipeline.stages.values()].flatMap(({ secrets }) => secrets);
    this.#secrets = secretPieces(Object.values(secretsOf(names)));
    const folders = [
      [artifacts, 'artifacts'],
      [this.#project, '.'],
      [homedir(), '~'],
    ];
    this.#folders = folders
      .filter(([folder]) => folder.length > 1)
      .map(([folder, name]) => [new RegExp(`(?<![\\w-])${literally(folder)}(?![\\w-])`, 'g'), name]);
  }

  /** For the sentences of a test set, in which other paths are only words. */
  readonly inSentence = (text: string): string => {
    let hidden = this.also(text);
    for (const secret of this.#secrets) hidden = hidden.replaceAll(secret, '***');
    if (hidden.includes('/')) for (const [folder, name] of this.#folders) hidden = hidden.replace(folder, name);
    return hidden;
  };

  /** For settings, commands and messages. */
  readonly inText = (text: string): string => {
    const hidden = this.inSentence(text);
    if (!hidden.includes('/')) return hidden;
    return hidden
      .replace(/(?<=:\/\/)[^\s/@]+@/g, '***@')
      .replace(/(https?:\/\/[^\s?"']+\?)[^\s"']+/g, '$1***')
      .replace(PATH, (whole, path: string) =>
        whole.startsWith('..') || isPath(path) ? `${ELLIPSIS}/${basename(path)}` : whole,
      );
  };

  /** One of the user's files: by its path within the project, or else by its name alone. */
  readonly sourceName = (path: string): string =>
    isWithin(path, this.#project) ? relative(this.#project, path) || '.' : `${ELLIPSIS}/${basename(path)}`;
}
