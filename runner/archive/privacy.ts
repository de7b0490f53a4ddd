/** Keeps secrets and home folders out of an archive: hides them where text may change, and finds them where it may not. */
import { Redactor } from '../redactor.js';

const CREDENTIAL_FILE = /(^|\/)(\.env(\.local)?|\.netrc|\.git-credentials|\.pypirc|id_(rsa|dsa|ecdsa|ed25519))$/;

/** A login of 20 characters or more is taken for a token, which some hosts accept in that place. A variable is neither. */
const URL_PASSWORD = /:\/\/(?:[^\s/@$:"']*:[^\s/@$"']+|[\w-]{20,})@/;

export interface Finding {
  /** Such as "the secret HF_TOKEN". */
  readonly what: string;
  readonly isSecret: boolean;
  readonly offset: number;
}

export class Privacy {
  readonly redactor: Redactor;

  /** With `allowsPrivate`, only declared secrets are refused. */
  constructor(
    secretNames: readonly string[],
    paths: readonly string[],
    readonly allowsPrivate: boolean,
  ) {
    this.redactor = new Redactor(secretNames, paths);
  }

  /** For what the restored project reads. Where private paths are allowed a key may hold one, so it stays. */
  readonly hideInCode = (text: string): string => (this.allowsPrivate ? text : this.redactor.withoutHomes(text));

  /** What a pipeline file, or a part of a key, holds that is private and cannot be hidden. */
  faultInCode(text: string): string | undefined {
    if (this.allowsPrivate) return undefined;
    if (URL_PASSWORD.test(text)) return 'a URL with a password';
    // A gather's labels are written as in a URL.
    const plain = text.replaceAll('%2F', '/');
    return this.redactor.withoutHomes(plain) === plain ? undefined : 'a home folder';
  }

  isCredentialFile(path: string): boolean {
    return !this.allowsPrivate && CREDENTIAL_FILE.test(path);
  }

  /** Of the finds that start at `from` or later, and that end by `to`. */
  find(bytes: Buffer, from: number, to: number): Finding | undefined {
    const { secrets, homeSpellings, knownHome } = this.redactor;
    for (const { name, spelling } of secrets) {
      const offset = bytes.indexOf(spelling, 0, 'latin1');
      if (offset >= 0) return { what: `the secret ${name}`, isSecret: true, offset };
    }
    if (this.allowsPrivate || !homeSpellings.some((home) => bytes.includes(home, 0, 'latin1'))) return undefined;
    for (const { 0: home, index } of bytes.toString('latin1').matchAll(knownHome)) {
      if (index >= from && index + home.length <= to)
        return { what: `the home folder ${Buffer.from(home, 'latin1')}`, isSecret: false, offset: index };
    }
    return undefined;
  }

  /** Enough bytes to hold any find with the characters around it. */
  get reach(): number {
    const { secrets, homeSpellings } = this.redactor;
    return (
      Math.max(0, ...[...secrets.map(({ spelling }) => spelling), ...homeSpellings].map(({ length }) => length)) + 3
    );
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
