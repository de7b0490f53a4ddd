/** Small questions to the file system, where a missing file is an answer and no fault. */
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { codeOf } from './errors.js';

export function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path === folder || path[folder.length] === '/' || folder.endsWith('/'));
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isProgram(path: string): boolean {
  const stats = statOf(path);
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
}

/** What a folder holds; nothing if it is not there. */
export function namesIn(folder: string): string[] {
  return existsSync(folder) ? (unlessMissing(() => readdirSync(folder)) ?? []) : [];
}

export function linkTarget(path: string): string | undefined {
  return unlessMissing(() => readlinkSync(path));
}

/** Undefined when the file is not there, or is not of the kind that the call needs. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EINVAL'].includes(codeOf(error))) return undefined;
    throw error;
  }
}

function unlock(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unlock(`${path}/${name}`);
}

export function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    // A job may leave folders that are read-only.
    if (codeOf(error) !== 'EACCES') throw error;
    unlock(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** With its links followed. A path that leads nowhere stays as it is. */
export const realPath = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** Whether a path is that file or lies in that folder, as written or once links are followed. */
export function leadsWithin(path: string, folder: string): boolean {
  return isWithin(path, folder) || isWithin(realPath(path), realPath(folder));
}
