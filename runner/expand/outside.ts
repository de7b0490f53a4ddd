/** Finds absolute paths by which a job would read files that its key does not cover. */
import { dirname, normalize } from 'node:path';
import { isWithin } from '../files.js';

const SYSTEM_FOLDERS = ['/bin', '/sbin', '/lib', '/lib64', '/usr', '/etc', '/dev', '/proc', '/sys', '/System'];

/** Naming one of these reaches no file in particular. */
const SHARED_FOLDERS = ['/', '/tmp', '/var/tmp'];

/** The operating system's own folders. /usr/local is not among them: users install there. */
export function isSystemPath(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(path, folder)) && !isWithin(path, '/usr/local');
}

// After a blank, a quote, an operator or a short option (-I/opt/x), but not after a name, as in $corpus/source.
const BARE_PATH =
  /(?<=^|[\s=:,;@|&<>([`]|(?:^|[\s=:,;|&<>([])["']|\s-[A-Za-z]|:-)(?:file:\/\/)?(\/(?:\\ |[^\s"'`;:,|&<>()\]])*)/gm;
const QUOTED_PATH = /"(\/[^"\n]*)"|'(\/[^'\n]*)'/g;

function candidatesIn(text: string): string[] {
  const quoted = [...text.matchAll(QUOTED_PATH)].map((match) => match[1] ?? match[2]);
  const bare = [...text.matchAll(BARE_PATH)].map((match) => match[1].replaceAll('\\ ', ' '));
  return [...(text.startsWith('/') ? [text] : []), ...quoted, ...bare];
}

/** What exists of each path in the text. Where a path goes on with a pattern or a variable, that is its folder. */
export function outsidePathsIn(text: string, exists: (path: string) => boolean): string[] {
  if (!text.includes('/')) return [];
  const paths = candidatesIn(text).map((candidate) => {
    const open = candidate.search(/[*?[{$]/);
    const fixed = open < 0 || exists(candidate) ? candidate : dirname(`${candidate.slice(0, open)}x`);
    return normalize(fixed).replace(/(.)\/$/, '$1');
  });
  return [...new Set(paths)].filter((path) => !SHARED_FOLDERS.includes(path) && !isSystemPath(path) && exists(path));
}

export function withoutComments(script: string): string {
  return script.replace(/^\s*#.*$/gm, '');
}
