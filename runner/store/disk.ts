/** A full disk. */
import { statfsSync } from 'node:fs';
import { codeOf } from '../errors.js';

export const DISK_FULL = 'the disk is full; free some space ("graftline gc" shows what can go) and run again';

export function isFullDisk(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(SHMSIZE|WRITE))/.test(codeOf(error));
}

export function freeBytes(folder: string): number {
  const { bavail, bfree, bsize, blocks } = statfsSync(folder);
  if (blocks === 0) return Number.POSITIVE_INFINITY;
  // Root may use the reserved blocks too, but for the last 16 MB or so, which ext4 keeps for itself.
  return Math.max(bavail * bsize, process.getuid?.() === 0 ? bfree * bsize - 32 * 1024 * 1024 : 0);
}

export function hasNoRoom(folder: string): boolean {
  return freeBytes(folder) < 64 * 1024;
}
