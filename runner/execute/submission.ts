/**
 * The record that a job's folder is in a cluster's hands. It is written before `sbatch` is called, and stays until the
 * job is known to have ended and a run has dealt with it. Nothing else may touch the folder meanwhile.
 */
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { shownPath, UsageError } from '../errors.js';
import { namesIn, unlessMissing } from '../files.js';
import type { Layout } from '../store/layout.js';
import type { Store } from '../store/store.js';
import { JOB_FILES } from './wrapper.js';

/** What the submissions before this one add up to. */
export interface Earlier {
  readonly count: number;
  readonly seconds: number;
}

export interface Submission {
  readonly format: 1;
  /** The job's name in the queue. It is unique, which an id is not, and known before `sbatch` answers. */
  readonly name: string;
  readonly id?: string;
  readonly cluster?: string;
  readonly user: number;
  readonly isForced: boolean;
  /** The result that the key had then. */
  readonly replaces?: string;
  /** The results to which its inputs are links. */
  readonly reads: readonly string[];
  readonly earlier: Earlier;
}

const pathIn = (folder: string): string => `${folder}/${JOB_FILES.submission}`;

export function isSubmitted(folder: string): boolean {
  return existsSync(pathIn(folder));
}

/** Undefined if the file is not there. */
export function readRecord<T extends { readonly format: 1 }>(path: string): T | undefined {
  const text = unlessMissing(() => readFileSync(path, 'utf8'));
  if (text === undefined) return undefined;
  if (!text.startsWith('{"format":1,') || !text.endsWith('}\n'))
    throw new UsageError(`${shownPath(path)} is damaged, or was written by a later Graftline`);
  return JSON.parse(text);
}

/** Another machine sees all of it or none. */
export function writeRecord<T extends { readonly format: 1 }>(path: string, { format, ...rest }: T): void {
  writeFileSync(`${path}.partial`, `${JSON.stringify({ format, ...rest })}\n`, { flush: true });
  renameSync(`${path}.partial`, path);
}

export function readSubmission(folder: string): Submission | undefined {
  return readRecord(pathIn(folder));
}

export function writeSubmission(folder: string, submission: Submission): void {
  writeRecord(pathIn(folder), submission);
}

/** A key's submission, unless the key has got a result since. */
export function pendingSubmission({ layout, results }: Store, key: string): Submission | undefined {
  const submission = readSubmission(layout.work(key));
  return submission && (results.current(key)?.id ?? submission.replaces) === submission.replaces
    ? submission
    : undefined;
}

/** By the job's folder. */
export function submissionsIn(layout: Layout): Map<string, Submission> {
  return submissionsAt(namesIn(layout.folder('work')).map((name) => `${layout.folder('work')}/${name}`));
}

/** Of those among the jobs' folders that have one. */
export function submissionsAt(folders: readonly string[]): Map<string, Submission> {
  return new Map(
    folders.flatMap((folder) => {
      const submission = readSubmission(folder);
      return submission ? [[folder, submission] as const] : [];
    }),
  );
}

export function titleOf({ id, name }: Submission): string {
  return `Slurm job ${id ?? name}`;
}
