/** Reads a corpus into ids, a batch of rows at a time. */
import { join } from 'node:path';
import { InputError, type Job } from '../../runner/stage.js';
import type { Pairs } from './batches.js';
import { requireContext, sourceIds } from './context.js';
import { cutBatches } from './corpus-pieces.js';
import { Sentences } from './sentences.js';
import type { TextProcessor } from './text.js';
import { END } from './vocabulary.js';

export interface ReadPairs extends Pairs {
  /** How many rows have an empty or over-long side. */
  readonly skipped: number;
  /** Which they are, from 0. */
  readonly skippedRows: readonly number[];
}

export async function readPairs(
  folder: string,
  text: TextProcessor,
  idOf: (piece: string) => number,
  cpus = 1,
): Promise<ReadPairs> {
  const pairs = { source: new Sentences(), target: new Sentences(), phases: [] as number[][] };
  const skippedRows: number[] = [];
  const { max_length, context } = text.settings;
  if (context) requireContext(folder);
  const fits = (length: number): boolean => length > 0 && length <= max_length;
  let phase = 0;
  for await (const batch of cutBatches(folder, text, idOf, cpus)) {
    for (let i = 0; i < batch.rows; i++) {
      const row = pairs.source.count + skippedRows.length;
      if (!fits(batch.source.lengthOf(i)) || !fits(batch.target.lengthOf(i))) {
        skippedRows.push(row);
        continue;
      }
      const next = Number(batch.phases?.[i] ?? 1);
      if (!Number.isInteger(next) || next < Math.max(phase, 1)) {
        const place = `${join(folder, 'phases')}:${row + 1}`;
        throw new InputError(`${place}: "${batch.phases?.[i]}" is not a whole number from 1 that never falls.`);
      }
      if (next > phase) pairs.phases.push([]);
      phase = next;
      pairs.phases[pairs.phases.length - 1].push(pairs.source.count);
      pairs.source.add(sourceIds(batch.source.idsOf(i), batch.context?.idsOf(i) ?? [], max_length));
      pairs.target.add([...batch.target.idsOf(i), END]);
    }
  }
  const skipped = skippedRows.length;
  if (pairs.source.count > 0) return { ...pairs, skipped, skippedRows };
  const why = `all its ${skipped} have an empty side, or one of more than max_length (${max_length}) pieces`;
  throw new InputError(`${folder} has no pair to use${skipped ? `: ${why}` : ''}.`);
}

export function warnOfSkipped(
  { skipped, source }: ReadPairs,
  folder: string,
  text: TextProcessor,
  job: Pick<Job, 'warn'>,
): void {
  const why = `an empty side, or one of more than ${text.settings.max_length} pieces`;
  if (skipped > 0) job.warn(`${folder}: ${skipped} of ${skipped + source.count} pairs are left out for ${why}.`);
}
