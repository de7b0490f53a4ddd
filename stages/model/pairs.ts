/** Reads a corpus into ids, a batch of rows at a time. */
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { corpusBatches } from '../corpus/folder.js';
import type { Pairs } from './batches.js';
import { requireContext, sourceIds } from './context.js';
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
): Promise<ReadPairs> {
  const pairs = { source: new Sentences(), target: new Sentences(), phases: [] as number[][] };
  const skippedRows: number[] = [];
  const { max_length, context } = text.settings;
  if (context) requireContext(folder);
  let phase = 0;
  for await (const batch of corpusBatches(folder)) {
    for (const [i, line] of batch.source.entries()) {
      const row = pairs.source.count + skippedRows.length;
      const sides = [text.toPieces(line, 'source'), text.toPieces(batch.target[i], 'target')];
      if (sides.some(({ length }) => length === 0 || length > max_length)) {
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
      const before = context ? text.toPieces(batch.context?.[i] ?? '', 'source') : [];
      pairs.source.add(sourceIds(sides[0].map(idOf), before.map(idOf), max_length));
      pairs.target.add([...sides[1].map(idOf), END]);
    }
  }
  const skipped = skippedRows.length;
  if (pairs.source.count > 0) return { ...pairs, skipped, skippedRows };
  const why = `all its ${skipped} have an empty side, or one of more than max_length (${max_length}) pieces`;
  throw new InputError(`${folder} has no pair to use${skipped ? `: ${why}` : ''}.`);
}
