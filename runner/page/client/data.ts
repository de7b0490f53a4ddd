/** Reads what the command put in the file. */
import { lineageOf } from '../../lineage.js';
import { variantWords } from '../../table/variants.js';
import type { Packed, PackedText, PageData, PageJob } from '../model.js';

const textOf = (id: string): string => document.getElementById(id)?.textContent ?? '';

export const data: PageData = JSON.parse(textOf('data'));

/** The parts last used, since all of them may not fit in memory once they are opened. */
const opened = new Map<number, Promise<unknown>>();
const MOST_OPENED = 12;

function inflate(id: number): Promise<unknown> {
  const binary = atob(textOf(`part-${id}`));
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream('deflate'))).json();
}

export function unpack<Value>({ id }: Packed<Value>): Promise<Value> {
  const value = opened.get(id) ?? inflate(id);
  opened.delete(id);
  opened.set(id, value);
  for (const old of [...opened.keys()].slice(0, -MOST_OPENED)) opened.delete(old);
  return value as Promise<Value>;
}

export async function unpackText({ bundle, place }: PackedText): Promise<string[]> {
  return (await unpack(bundle)).map((texts) => texts[place]);
}

export const variantOf = (job: number): string => variantWords(data.jobs[job].variant) || data.jobs[job].stage;

export function jobTitle({ stage, variant }: PageJob): string {
  const words = variantWords(variant);
  return words ? `${stage} [${words}]` : stage;
}

export function jobsBehind(job: number): PageJob[] {
  return lineageOf([data.jobs[job]], ({ parents }) => parents.map((parent) => data.jobs[parent]));
}

/** Jobs with one key share a result, whose time counts once. */
export function secondsOf(jobs: readonly PageJob[]): number {
  const results = new Map(jobs.map(({ result }) => [result?.key, result?.seconds ?? 0]));
  return [...results.values()].reduce((sum, seconds) => sum + seconds, 0);
}
