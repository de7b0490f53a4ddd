import { realpathSync } from 'node:fs';
import { isWithin } from './read/work.js';
import { unlessMissing } from './store/layout.js';

/** With its links followed. A path that leads nowhere stays as it is. */
export const realPath = (path: string): string => unlessMissing(() => realpathSync(path)) ?? path;

/** Whether a path is that file or lies in that folder, as written or once links are followed. */
export function leadsWithin(path: string, folder: string): boolean {
  return isWithin(path, folder) || isWithin(realPath(path), realPath(folder));
}
