/** Leaves nothing half-written behind. */
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { shownPath, UsageError } from '../errors.js';
import { namesIn, remove, statOf } from '../files.js';
import { listed } from '../words.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Calls `undo` if the work fails, or if the process is told to end meanwhile. */
export async function undoUnlessFinished<T>(work: () => Promise<T>, undo: () => void): Promise<T> {
  const end = (signal: NodeJS.Signals): void => {
    undo();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of SIGNALS) process.on(signal, end);
  try {
    return await work();
  } catch (error) {
    undo();
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, end);
  }
}

/**
 * Lets `build` work in a hidden folder, and then moves all that is in the folder `built` into place. After a failure
 * the folder is empty again, or gone if it had to be made.
 */
export function fillEmptyFolder<T>(
  chosen: string,
  build: (hidden: string) => Promise<{ built: string; value: T }>,
): Promise<T> {
  const folder = resolve(chosen);
  if (statOf(folder)?.isDirectory() === false) throw new UsageError(`${shownPath(folder)} is a file, not a folder`);
  const names = namesIn(folder);
  if (names.length > 0) throw new UsageError(`${shownPath(folder)} is not empty: it has ${listed(names, 3)}`);
  const outermost = mkdirSync(folder, { recursive: true });
  const hidden = mkdtempSync(join(folder, '.graftline-unfinished-'));
  const work = async (): Promise<T> => {
    const { built, value } = await build(hidden);
    for (const name of readdirSync(built)) renameSync(join(built, name), join(folder, name));
    remove(hidden);
    return value;
  };
  return undoUnlessFinished(work, () => {
    remove(hidden);
    if (outermost === undefined) return;
    for (let made = folder; made !== dirname(outermost) && namesIn(made).length === 0; made = dirname(made))
      rmdirSync(made);
  });
}
