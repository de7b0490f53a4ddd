/** Keeps secrets and home folders out of an archive: hides them where text may change, and finds them where it may not. */

import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { maskSecrets, secretPieces, secretsOf } from '../execute/environment.js';
import { literally } from '../patterns.js';
import { unlessMissing } from '../store/layout.js';

/** A shorter value, such as `1` or `true`, would be found in every file. */
export const SHORTEST_SECRET = 6;

const ANY_HOME = String.raw`/(?:home|Users)/[\w-]+(?:\.[\w-]+)*`;
const END_OF_NAME = String.raw`(?![\w-]|\.\w)`;
const URL_LOGIN = /(?<=https?:\/\/)[^\s/@$"']+(?=@)/g;
const CREDENTIAL_FILE = /(^|\/)(\.env(\.local)?|\.netrc|\.git-credentials|\.pypirc|id_(rsa|dsa|ecdsa|ed25519))$/;

/** A file's bytes are read as Latin-1, which keeps each as it is, and so spell a text in their own way. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** A home of one word, such as /root, counts only as the start of a path: `</root>` is none. */
function homePattern(home: string): string {
  const name = literally(home);
  return home.lastIndexOf('/') === 0 ? String.raw`(?<![\w<~)}-])${name}${END_OF_NAME}` : name + END_OF_NAME;
}

export interface Finding {
  /** Such as "the secret HF_TOKEN". */
  readonly what: string;
  readonly isSecret: boolean;
  readonly offset: number;
}

export class Privacy {
  /** The user's home folder, and those of others in which the study's files lie. */
  readonly homes: readonly string[];
  /** Declared secrets that are not set now, or too short, so that nothing can be searched for them. */
  readonly unsearchable: readonly string[];
  /** The name of each, by each way to spell a line of its value. */
  readonly #secrets = new Map<string, string>();
  readonly #homeSpellings: readonly string[];
  readonly #knownHome: RegExp;
  readonly #everyHome: RegExp;

  /** With `allowsPrivate`, only declared secrets are refused. */
  constructor(
    secretNames: readonly string[],
    paths: readonly string[],
    readonly allowsPrivate: boolean,
  ) {
    for (const [name, value] of Object.entries(secretsOf(secretNames))) {
      for (const piece of secretPieces([value]).filter(({ length }) => length >= SHORTEST_SECRET))
        for (const spelling of [piece, asBytes(piece), JSON.stringify(piece).slice(1, -1)])
          this.#secrets.set(spelling, name);
    }
    const searched = new Set(this.#secrets.values());
    this.unsearchable = secretNames.filter((name) => !searched.has(name));
    const own = resolve('/', homedir());
    const others = paths.flatMap((path) => new RegExp(`^${ANY_HOME}`).exec(path) ?? []);
    const homes = new Set([own, unlessMissing(() => realpathSync(own)) ?? own, ...others]);
    this.homes = [...homes].filter((home) => home !== '/').sort((a, b) => b.length - a.length);
    this.#homeSpellings = [...new Set(this.homes.flatMap((home) => [home, asBytes(home)]))];
    const patterns = this.#homeSpellings.map(homePattern);
    this.#knownHome = new RegExp(patterns.join('|') || '(?!)', 'g');
    this.#everyHome = new RegExp([...patterns, String.raw`(?<![\w~)}-])${ANY_HOME}`].join('|'), 'g');
  }

  /** A home folder alone becomes `~/`, since YAML reads `~` as null. */
  #withoutHomes(text: string): string {
    return text.replace(this.#everyHome, (home: string, at: number) => (text[at + home.length] === '/' ? '~' : '~/'));
  }

  /** For what only people read, such as a log. */
  readonly hide = (text: string): string =>
    this.#withoutHomes(maskSecrets(text, [...this.#secrets.keys()]).replace(URL_LOGIN, '***'));

  /** For what the restored project reads. Where private paths are allowed a key may hold one, so it stays. */
  readonly hideInCode = (text: string): string => (this.allowsPrivate ? text : this.#withoutHomes(text));

  /** What a pipeline file, or a part of a key, holds that is private and cannot be hidden. */
  faultInCode(text: string): string | undefined {
    if (this.allowsPrivate) return undefined;
    if (/https?:\/\/[^\s/@$:"']+:[^\s/@$"']+@/.test(text)) return 'a URL with a password';
    // A gather's labels are written as in a URL.
    const plain = text.replaceAll('%2F', '/');
    return this.#withoutHomes(plain) === plain ? undefined : 'a home folder';
  }

  isCredentialFile(path: string): boolean {
    return !this.allowsPrivate && CREDENTIAL_FILE.test(path);
  }

  /** Of the finds that start at `from` or later, and that end by `to`. */
  find(bytes: Buffer, from: number, to: number): Finding | undefined {
    for (const [spelling, name] of this.#secrets) {
      const offset = bytes.indexOf(spelling, 0, 'latin1');
      if (offset >= 0) return { what: `the secret ${name}`, isSecret: true, offset };
    }
    if (this.allowsPrivate || !this.#homeSpellings.some((home) => bytes.includes(home, 0, 'latin1'))) return undefined;
    for (const { 0: home, index } of bytes.toString('latin1').matchAll(this.#knownHome)) {
      if (index >= from && index + home.length <= to)
        return { what: `the home folder ${Buffer.from(home, 'latin1')}`, isSecret: false, offset: index };
    }
    return undefined;
  }

  /** Enough bytes to hold any find with the characters around it. */
  get reach(): number {
    return Math.max(0, ...[...this.#secrets.keys(), ...this.#homeSpellings].map(({ length }) => length)) + 3;
  }
}

/** Searches one file as its chunks go by. */
export class Search {
  #tail = Buffer.alloc(0);
  /** Where the tail starts in the file. */
  #start = 0;
  #finding: Finding | undefined;

  constructor(readonly privacy: Privacy) {}

  #look(bytes: Buffer, to: number): void {
    // Whether a name starts and ends here depends on one character before it and two after.
    const found = this.#finding ? undefined : this.privacy.find(bytes, this.#start === 0 ? 0 : 1, to);
    if (found) this.#finding = { ...found, offset: this.#start + found.offset };
  }

  add(chunk: Buffer): void {
    const bytes = Buffer.concat([this.#tail, chunk]);
    this.#look(bytes, bytes.length - 2);
    this.#tail = bytes.subarray(-this.privacy.reach);
    this.#start += bytes.length - this.#tail.length;
  }

  end(): Finding | undefined {
    this.#look(this.#tail, this.#tail.length);
    return this.#finding;
  }
}

/** Every text within a value, hidden. */
export function hiddenIn<T>(value: T, hide: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, inner) => (typeof inner === 'string' ? hide(inner) : inner));
}
