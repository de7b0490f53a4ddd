/** A full disk. */
import { statfsSync } from 'node:fs';
import { codeOf } from '../errors.js';

export const DISK_FULL = 'the disk is full; free some space ("graftline gc" shows what can go) and run again';

export function isFullDisk(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(SHMSIZE|WRITE))/.test(codeOf(error));
}

export function freeBytes(folder: string): number {
  const { bavail, bfree, bsize, blocks } = statfsSync(folder);
  return blocks === 0 ? Number.POSITIVE_INFINITY : (process.getuid?.() === 0 ? bfree : bavail) * bsize;
}

export function hasNoRoom(folder: string): boolean {
  return freeBytes(folder) < 64 * 1024;
}
