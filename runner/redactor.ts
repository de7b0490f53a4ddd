/** What a report and an archive both hide: secrets, home folders, and the logins and queries of URLs. */
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { secretPieces, secretsOf } from './execute/environment.js';
import { realPath } from './files.js';
import { literally } from './patterns.js';
import type { Pipeline } from './read/model.js';
import { listed } from './words.js';

/** A shorter value, such as `1` or `true`, would be found in every file, label and digest. */
const SHORTEST_SECRET = 6;

const ANY_HOME = String.raw`/(?:home|Users)/[\w-]+(?:\.[\w-]+)*`;
const END_OF_NAME = String.raw`(?![\w-]|\.\w)`;
/** Up to the last `@`, since a password may have one of its own. */
const URL_LOGIN = /(?<=:\/\/)[^\s/"']+(?=@)/g;
const URL_QUERY = /(https?:\/\/[^\s?"']{1,2000}\?)[^\s"']+/g;

/** A file's bytes are read as Latin-1, which keeps each as it is, and so spell a text in their own way. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** Each way in which a line of the secret's value may be written: as text, as bytes, and within JSON. */
function spellingsOf(name: string): string[] {
  return secretPieces(Object.values(secretsOf([name])))
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .flatMap((piece) => [piece, asBytes(piece), JSON.stringify(piece).slice(1, -1)]);
}

export function secretNames({ stages }: Pipeline): string[] {
  return [...new Set([...stages.values()].flatMap(({ secrets }) => secrets))].sort();
}

/** Names the declared secrets for which nothing can be searched. */
export function secretWarnings(pipeline: Pipeline): string[] {
  const names = secretNames(pipeline).filter((name) => spellingsOf(name).length === 0);
  if (names.length === 0) return [];
  const why = `not set now, or shorter than ${SHORTEST_SECRET} characters`;
  return [
    `files and outputs were not searched for ${listed(names)} (${why}); logs and metrics were masked when the jobs ran`,
  ];
}

/** The paths that tell in whose home folders a study lies. */
export function pathsOfStudy({ file, paths }: Pipeline, artifacts: string): string[] {
  return [file, artifacts, ...paths.written.map(({ path }) => path)];
}

/** A home of one word, such as /root, counts only as the start of a path: `</root>` is none. */
function homePattern(home: string): string {
  const name = literally(home);
  return home.lastIndexOf('/') === 0 ? String.raw`(?<![\w<~)}-])${name}${END_OF_NAME}` : name + END_OF_NAME;
}

export class Redactor {
  /** The user's home folder, and those of others in which the study's files lie. */
  readonly homes: readonly string[];
  /** Those, as text and as bytes. */
  readonly homeSpellings: readonly string[];
  readonly knownHome: RegExp;
  /** Longest first, so that no part of a longer one is left. */
  readonly secrets: readonly { readonly name: string; readonly spelling: string }[];
  readonly #everyHome: RegExp;

  constructor(secretNames: readonly string[], paths: readonly string[]) {
    this.secrets = secretNames
      .flatMap((name) => [...new Set(spellingsOf(name))].map((spelling) => ({ name, spelling })))
      .sort((a, b) => b.spelling.length - a.spelling.length);
    const own = resolve('/', homedir());
    const others = paths.flatMap((path) => new RegExp(`^${ANY_HOME}`).exec(path) ?? []);
    const homes = new Set([own, realPath(own), ...others]);
    this.homes = [...homes].filter((home) => home !== '/').sort((a, b) => b.length - a.length);
    this.homeSpellings = [...new Set(this.homes.flatMap((home) => [home, asBytes(home)]))];
    const patterns = this.homeSpellings.map(homePattern);
    this.knownHome = new RegExp(patterns.join('|') || '(?!)', 'g');
    this.#everyHome = new RegExp([...patterns, String.raw`(?<![\w~)}-])${ANY_HOME}`].join('|'), 'g');
  }

  withoutSecrets(text: string): string {
    return this.secrets.reduce((masked, { spelling }) => masked.replaceAll(spelling, '***'), text);
  }

  /** A home folder alone becomes `~/`, since YAML reads `~` as null. */
  withoutHomes(text: string): string {
    return text.replace(this.#everyHome, (home: string, at: number) => (text[at + home.length] === '/' ? '~' : '~/'));
  }

  /** For what only people read, such as a log. */
  readonly hide = (text: string): string => {
    const masked = this.withoutSecrets(text);
    if (!masked.includes('/')) return masked;
    return this.withoutHomes(masked.replace(URL_LOGIN, '***').replace(URL_QUERY, '$1***'));
  };
}
