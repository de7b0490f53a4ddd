/** Keeps secrets and home folders out of an archive: hides them where text may change, and finds them where it may not. */
import { secretPieces, secretsOf } from '../execute/environment.js';
import { Redactor, spellingsOf } from '../redactor.js';

/** A shorter value, such as `1` or `true`, would be found in every file. */
export const SHORTEST_SECRET = 6;

const CREDENTIAL_FILE = /(^|\/)(\.env(\.local)?|\.netrc|\.git-credentials|\.pypirc|id_(rsa|dsa|ecdsa|ed25519))$/;

export interface Finding {
  /** Such as "the secret HF_TOKEN". */
  readonly what: string;
  readonly isSecret: boolean;
  readonly offset: number;
}

export class Privacy {
  readonly redactor: Redactor;
  /** Declared secrets that are not set now, or too short, so that nothing can be searched for them. */
  readonly unsearchable: readonly string[];
  /** The name of each, by each way to spell a line of its value. */
  readonly #secrets = new Map<string, string>();

  /** With `allowsPrivate`, only declared secrets are refused. */
  constructor(
    secretNames: readonly string[],
    paths: readonly string[],
    readonly allowsPrivate: boolean,
  ) {
    const searched: string[] = [];
    for (const [name, value] of Object.entries(secretsOf(secretNames))) {
      for (const piece of secretPieces([value]).filter(({ length }) => length >= SHORTEST_SECRET)) {
        searched.push(piece);
        for (const spelling of spellingsOf(piece)) this.#secrets.set(spelling, name);
      }
    }
    this.unsearchable = secretNames.filter((name) => ![...this.#secrets.values()].includes(name));
    this.redactor = new Redactor(searched, paths);
  }

  /** For what the restored project reads. Where private paths are allowed a key may hold one, so it stays. */
  readonly hideInCode = (text: string): string => (this.allowsPrivate ? text : this.redactor.withoutHomes(text));

  /** What a pipeline file, or a part of a key, holds that is private and cannot be hidden. */
  faultInCode(text: string): string | undefined {
    if (this.allowsPrivate) return undefined;
    if (/:\/\/[^\s/@$:"']+:[^\s/@$"']+@/.test(text)) return 'a URL with a password';
    // A gather's labels are written as in a URL.
    const plain = text.replaceAll('%2F', '/');
    return this.redactor.withoutHomes(plain) === plain ? undefined : 'a home folder';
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
    const { homeSpellings, knownHome } = this.redactor;
    if (this.allowsPrivate || !homeSpellings.some((home) => bytes.includes(home, 0, 'latin1'))) return undefined;
    for (const { 0: home, index } of bytes.toString('latin1').matchAll(knownHome)) {
      if (index >= from && index + home.length <= to)
        return { what: `the home folder ${Buffer.from(home, 'latin1')}`, isSecret: false, offset: index };
    }
    return undefined;
  }

  /** Enough bytes to hold any find with the characters around it. */
  get reach(): number {
    return Math.max(0, ...[...this.#secrets.keys(), ...this.redactor.homeSpellings].map(({ length }) => length)) + 3;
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
