/** What a file or folder holds, as far as a job can tell. */
import { sha256 } from '../digest.js';

export interface Entry {
  /** From the root of the content; the root itself has the empty path. */
  readonly path: string;
  readonly type: 'file' | 'executable' | 'folder';
  /** The SHA-256 of a file's bytes. */
  readonly digest?: string;
  readonly size: number;
}

/** The root first, then all within it, depth first and by name. */
export type Content = readonly Entry[];

export function isFolder(content: Content): boolean {
  return content[0].type === 'folder';
}

export function sizeOf(content: Content): number {
  return content.reduce((sum, { size }) => sum + size, 0);
}

export function pathIn(root: string, { path }: Pick<Entry, 'path'>): string {
  return path === '' ? root : `${root}/${path}`;
}

/** Equal for two contents exactly when they hold the same names, bytes and executable bits. */
export function fingerprint(content: Content): string {
  if (!isFolder(content)) return `${content[0].type} ${content[0].digest}`;
  return `folder ${sha256(JSON.stringify(content.map(({ path, type, digest }) => [path, type, digest ?? ''])))}`;
}

/** The part at a path, which is empty if nothing is there. */
export function partOf(content: Content, path: string): Content {
  if (path === '') return content;
  const within = content.filter((entry) => entry.path === path || entry.path.startsWith(`${path}/`));
  return within.map((entry) => ({ ...entry, path: entry.path.slice(path.length + 1) }));
}

export function contentOfText(text: string): Content {
  return [{ path: '', type: 'file', digest: sha256(text), size: Buffer.byteLength(text) }];
}
