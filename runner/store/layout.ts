/** Where things lie in the artifacts folder. docs/cache.md has the picture. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export const STORE_FOLDER = '.store';

/** Folders are named by the start of a key. Whatever is found there is checked against the whole key. */
export function shortKey(key: string): string {
  return key.slice(0, 24);
}

function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

export class Layout {
  readonly artifacts: string;
  readonly store: string;

  constructor(chosen: string | undefined) {
    this.artifacts = realPathOf(resolve(chosen || process.env.GRAFTLINE_ARTIFACTS || 'artifacts'));
    this.store = join(this.artifacts, STORE_FOLDER);
  }

  get database(): string {
    return `${this.store}/cache.db`;
  }

  folder(name: 'objects' | 'results' | 'work' | 'claims' | 'live' | 'trash' | 'parsed'): string {
    return `${this.store}/${name}`;
  }

  /** The one stored copy of some bytes. A mode belongs to the inode, so an executable is an object of its own. */
  object(digest: string, isExecutable: boolean): string {
    return `${this.store}/objects/${digest.slice(0, 2)}/${digest}${isExecutable ? '.x' : ''}`;
  }

  resultsOf(key: string): string {
    return `${this.store}/results/${shortKey(key)}`;
  }

  /** The folder of a result's outputs. Its manifest and log lie beside it, with `.json` and `.log` added. */
  result({ key, id }: { key: string; id: string }): string {
    return `${this.resultsOf(key)}/${id}`;
  }

  /** A job's private folder. It is the same for each attempt, so paths kept in a checkpoint stay true. */
  work(key: string): string {
    return `${this.store}/work/${shortKey(key)}`;
  }
}
