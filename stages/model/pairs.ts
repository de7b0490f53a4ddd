/** Reads a corpus into ids, a batch of rows at a time. */
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { corpusBatches } from '../corpus/folder.js';
import type { Pairs } from './batches.js';
import { Sentences } from './sentences.js';
import type { TextProcessor } from './text.js';
import { END } from './vocabulary.js';

export interface ReadPairs extends Pairs {
  /** Rows with an empty or over-long side. */
  readonly skipped: number;
}

export async function readPairs(
  folder: string,
  text: TextProcessor,
  idOf: (piece: string) => number,
): Promise<ReadPairs> {
  const pairs = { source: new Sentences(), target: new Sentences(), phases: [] as number[][], skipped: 0 };
  const { max_length } = text.settings;
  let phase = 0;
  for await (const batch of corpusBatches(folder)) {
    for (const [i, line] of batch.source.entries()) {
      const sides = [text.toPieces(line, 'source'), text.toPieces(batch.target[i], 'target')];
      if (sides.some(({ length }) => length === 0 || length > max_length)) {
        pairs.skipped++;
        continue;
      }
      const next = Number(batch.phases?.[i] ?? 1);
      if (!Number.isInteger(next) || next < Math.max(phase, 1)) {
        const place = `${join(folder, 'phases')}:${pairs.source.count + pairs.skipped + 1}`;
        throw new InputError(`${place}: "${batch.phases?.[i]}" is not a whole number from 1 that never falls.`);
      }
      if (next > phase) pairs.phases.push([]);
      phase = next;
      pairs.phases[pairs.phases.length - 1].push(pairs.source.count);
      pairs.source.add([...sides[0].map(idOf), END]);
      pairs.target.add([...sides[1].map(idOf), END]);
    }
  }
  if (pairs.source.count > 0) return pairs;
  const why = `all its ${pairs.skipped} have an empty side, or one of more than max_length (${max_length}) pieces`;
  throw new InputError(`${folder} has no pair to use${pairs.skipped ? `: ${why}` : ''}.`);
}
