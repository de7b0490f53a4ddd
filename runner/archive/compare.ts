/** Compares a job's result in an archive with that of running it again. */
import { open } from 'node:fs/promises';
import { canonicalJson } from '../digest.js';
import { changesSince } from '../key/explain.js';
import type { Json } from '../stage.js';
import { type Entry, fingerprint, pathIn } from '../store/content.js';
import type { Result } from '../store/results.js';
import { objectId } from './format.js';
import { CHUNK_BYTES } from './member.js';
import { MACHINE_FACTS } from './provenance.js';

/** How far apart two numbers may be: by that much, or by that share of the larger. */
export interface Tolerance {
  readonly amount: number;
  readonly isShare: boolean;
}

export interface MetricChange {
  readonly metric: string;
  readonly archived?: Json;
  readonly rerun?: Json;
  readonly isWithin: boolean;
}

export interface FileChange {
  /** From the job's folder. */
  readonly file: string;
  readonly change: 'differs' | 'is missing' | 'is new';
  /** The first that differs, if the archive has the file's bytes. */
  readonly line?: number;
}

export interface Comparison {
  /** `close` needs metrics to go by: other bytes with no metrics are `different`. */
  readonly status: 'same' | 'close' | 'different';
  readonly metrics: readonly MetricChange[];
  readonly file?: FileChange;
  /** It differs although its inputs did not, so the difference arose here. */
  readonly isOrigin: boolean;
  /** For an origin, all else that is known to have been different. */
  readonly causes: readonly string[];
}

/** Where each side keeps a file. The archive may have left it out. */
export interface Files {
  archived(entry: Entry): string | undefined;
  rerun(output: string, entry: Entry): string;
}

/** By names such as `bleu` and `by_word.it.f1`. */
function leaves(value: Json, name = '', found = new Map<string, Json>()): Map<string, Json> {
  if (value === null || typeof value !== 'object') return found.set(name, value);
  for (const [key, inner] of Object.entries(value)) leaves(inner, name ? `${name}.${key}` : key, found);
  return found;
}

function isWithinTolerance(a: Json | undefined, b: Json | undefined, { amount, isShare }: Tolerance): boolean {
  if (typeof a !== 'number' || typeof b !== 'number') return a === b;
  return Math.abs(a - b) <= (isShare ? amount * Math.max(Math.abs(a), Math.abs(b)) : amount);
}

async function firstDifferentLine(paths: readonly string[]): Promise<number> {
  const handles = await Promise.all(paths.map((path) => open(path)));
  const buffers = paths.map(() => Buffer.allocUnsafe(CHUNK_BYTES));
  let line = 1;
  try {
    for (;;) {
      const reads = await Promise.all(handles.map((handle, side) => handle.read(buffers[side], 0, CHUNK_BYTES)));
      const [a, b] = reads.map(({ buffer, bytesRead }) => buffer.subarray(0, bytesRead));
      const isEqual = a.equals(b);
      let same = isEqual ? a.length : 0;
      while (same < a.length && a[same] === b[same]) same++;
      for (let at = a.indexOf(10); at >= 0 && at < same; at = a.indexOf(10, at + 1)) line++;
      if (!isEqual || a.length === 0) return line;
    }
  } finally {
    await Promise.all(handles.map((handle) => handle.close()));
  }
}

async function firstFileChange(archived: Result, rerun: Result, files: Files): Promise<FileChange | undefined> {
  for (const [output, { fileName, content }] of Object.entries(archived.outputs)) {
    const now = rerun.outputs[output]?.content;
    if (now && fingerprint(now) === fingerprint(content)) continue;
    const unmatched = new Map(now?.map((entry) => [entry.path, entry]));
    for (const entry of content) {
      const [file, other] = [pathIn(fileName, entry), unmatched.get(entry.path)];
      if (!other) return { file, change: 'is missing' };
      unmatched.delete(entry.path);
      if (objectId(other) === objectId(entry)) continue;
      const path = other.digest !== undefined && other.digest !== entry.digest ? files.archived(entry) : undefined;
      const line = path === undefined ? undefined : await firstDifferentLine([path, files.rerun(output, other)]);
      return { file, change: 'differs', line };
    }
    for (const entry of unmatched.values()) return { file: pathIn(fileName, entry), change: 'is new' };
  }
  return undefined;
}

function causesOf(archived: Result, rerun: Result): string[] {
  const keyed = { key: rerun.key, parts: rerun.parts, inputs: [], files: [] };
  const facts = [...MACHINE_FACTS, 'threads', 'cpus', 'gpus'].flatMap((fact) => {
    const [before, after] = [archived, rerun].map(({ provenance }) => canonicalJson(provenance[fact] ?? null));
    return before === after ? [] : [`${fact} ${before} -> ${after}`];
  });
  const edits = archived.accepted?.changes.map((change) => `its result was accepted after this: ${change}`) ?? [];
  return [...edits, ...changesSince(archived, keyed, rerun.sources).map(({ words }) => words), ...facts];
}

export async function compareResults(
  archived: Result,
  rerun: Result,
  files: Files,
  tolerance: Tolerance,
): Promise<Comparison> {
  const [before, after] = [leaves(archived.metrics), leaves(rerun.metrics)];
  const metrics = [...new Set([...before.keys(), ...after.keys()])]
    .map((metric) => ({ metric, archived: before.get(metric), rerun: after.get(metric) }))
    .filter((change) => change.archived !== change.rerun)
    .map((change) => ({ ...change, isWithin: isWithinTolerance(change.archived, change.rerun, tolerance) }));
  const file = await firstFileChange(archived, rerun, files);
  if (!file && metrics.length === 0) return { status: 'same', metrics, isOrigin: false, causes: [] };
  const hasNumbers = [...before.values()].some((value) => typeof value === 'number');
  const status = hasNumbers && metrics.every(({ isWithin }) => isWithin) ? 'close' : 'different';
  const isOrigin = canonicalJson(archived.parts.inputs) === canonicalJson(rerun.parts.inputs);
  return { status, metrics, file, isOrigin, causes: isOrigin ? causesOf(archived, rerun) : [] };
}
