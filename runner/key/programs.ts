/** The programs that a command names, where they are the user's and not the operating system's. */
import { readdirSync } from 'node:fs';
import { isSystemPath } from '../expand/outside.js';
import { isProgram } from '../files.js';

function listing(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Words of bash itself, which it never looks for on the PATH. */
const SHELL_WORDS = new Set(
  'cd do done echo elif else exit false fi for if in kill printf pwd read set test then true while'.split(' '),
);

/** Bash cannot be parsed for its commands (`xargs tool`, `env tool`), so every word counts that is not a variable. */
const WORD = /(?<![\w$.+/-])\w[\w.+-]*(?![\w.+/-])/g;

export class ProgramFinder {
  readonly #folders: string[];
  readonly #ownNames: Set<string>;
  readonly #found = new Map<string, string | undefined>();

  constructor(path: string) {
    this.#folders = path.split(':').filter((folder) => folder.startsWith('/'));
    this.#ownNames = new Set(this.#folders.filter((folder) => !isSystemPath(folder)).flatMap(listing));
  }

  /** The words of a text that may name a program of the user's. */
  candidatesIn(text: string): string[] {
    return text.match(WORD)?.filter((word) => this.#ownNames.has(word) && !SHELL_WORDS.has(word)) ?? [];
  }

  /** Where the PATH leads for a word, if that is outside the system's folders. */
  find(word: string): string | undefined {
    if (!this.#found.has(word)) {
      const first = this.#folders.map((folder) => `${folder}/${word}`).find(isProgram);
      this.#found.set(word, first && !isSystemPath(first) ? first : undefined);
    }
    return this.#found.get(word);
  }
}
