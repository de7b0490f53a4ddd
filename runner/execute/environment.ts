/** The variables that a job gets. A command's are few and fixed, since none of them is in its key. */
import { existsSync } from 'node:fs';
import type { Work } from '../read/model.js';

export function searchPath(): string[] {
  return (process.env.PATH ?? '/usr/bin:/bin').split(':').filter((folder) => folder.startsWith('/'));
}

export const BASH =
  searchPath()
    .map((folder) => `${folder}/bash`)
    .find((path) => existsSync(path)) ?? '/bin/bash';

export const LOCALE = 'C.UTF-8';

export type Variables = Readonly<Record<string, string>>;

/** The variables of the user's that are set, out of those named. */
export function secretsOf(names: readonly string[]): Variables {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}

/** What the site's prelude starts from. It has the real HOME, where conda and its like keep their settings. */
export function startingEnvironment(): Variables {
  return { ...secretsOf(['HOME', 'USER', 'LOGNAME', 'TMPDIR']), PATH: searchPath().join(':') };
}

/** A built-in stage is trusted with the user's whole environment: it may have to install the engine. */
export function userEnvironment(): Variables {
  const { BASH_ENV, SHELLOPTS, NODE_TEST_CONTEXT, ...rest } = process.env;
  return rest as Variables;
}

/** What job.sh starts with. It holds the secrets, so it is never written down. */
export function jobEnvironment(kind: Work['kind'], secrets: readonly string[]): Variables {
  return kind === 'built-in' ? userEnvironment() : { ...startingEnvironment(), ...secretsOf(secrets) };
}

/** Set after the prelude, for all but built-in stages. */
export function fixedVariables(home: string): Variables {
  return { HOME: home, LC_ALL: LOCALE, LANG: LOCALE, TZ: 'UTC', PYTHONUNBUFFERED: '1', PYTHONHASHSEED: '0' };
}

/** Each secret, and each line of one, longest first so that no part of a longer one is left. */
export function secretPieces(secrets: readonly string[]): string[] {
  const lines = secrets.flatMap((secret) => secret.split(/[\r\n]+/)).filter((line) => line.trim() !== '');
  return [...new Set(lines)].sort((a, b) => b.length - a.length);
}

export function maskSecrets(text: string, secrets: readonly string[]): string {
  return secretPieces(secrets).reduce((masked, piece) => masked.replaceAll(piece, '***'), text);
}
