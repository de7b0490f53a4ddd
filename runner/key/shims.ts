/** A version manager's shim stays the same while the program behind it changes, so the manager is asked for that. */
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { quote } from '../execute/wrapper.js';

/**
 * Bash that prints the path of the program that a shim would run, or nothing if it would fail. Undefined for any other
 * program. Those of mise are links to it. Those of pyenv, its likes and asdf are scripts that end in `MANAGER exec`.
 */
export function questionFor(program: string): string | undefined {
  if (basename(dirname(program)) !== 'shims') return undefined;
  const ask = (manager: string): string => `${manager} which ${quote(basename(program))} || true`;
  const real = realpathSync(program);
  if (basename(real).startsWith('mise')) return ask(quote(real));
  const script = readFileSync(real, 'utf8');
  const manager = /^exec ("[^"\n]+"|\S+) exec /m.exec(script)?.[1];
  return manager && [...(script.match(/^export \w+_ROOT=.*$/gm) ?? []), ask(manager)].join('\n');
}
