/** Translates lines of plain text, in batches of like length. */
import { setImmediate } from 'node:timers/promises';
import { cutByTokens } from './batches.js';
import type { Model } from './folder.js';
import { type SearchSettings, type Stepper, search } from './search.js';
import { endsWord } from './text.js';
import { END } from './vocabulary.js';

/** Source pieces in a batch, times the beam. It is fixed, as a batch's shape can change the last bits of a result. */
const BATCH_TOKENS = 6000;

export interface Watcher {
  /** Called after each batch with the share of the pieces that are done. */
  progress?(share: number): void;
  /** Called with the index of each line that is translated in parts. */
  split?(line: number): void;
  readonly signal: AbortSignal;
}

/** Cuts after the last sentence that fits, or else the last word, or else the last piece. */
export function cutToFit(pieces: readonly string[], most: number): string[][] {
  const parts: string[][] = [];
  for (let start = 0; start < pieces.length; start += parts[parts.length - 1].length) {
    const window = pieces.slice(start, start + most);
    const cut = (at: (piece: string) => boolean): number => window.findLastIndex(at) + 1;
    const fits = start + most >= pieces.length;
    parts.push(fits ? window : window.slice(0, cut((piece) => /^[.?!।。]$/.test(piece)) || cut(endsWord) || most));
  }
  return parts;
}

export async function translateLines(
  { text, vocabulary }: Pick<Model, 'text' | 'vocabulary'>,
  stepper: Stepper,
  lines: readonly string[],
  settings: SearchSettings,
  watcher: Watcher,
): Promise<string[]> {
  const sources: number[][] = [];
  /** Equal sources are translated once, and so alike. */
  const rowOf = new Map<string, number>();
  const rowsOfLines = lines.map((line, index) => {
    const parts = cutToFit(text.toPieces(line, 'source'), text.settings.max_length);
    if (parts.length > 1) watcher.split?.(index);
    return parts.map((part) => {
      const ids = [...part.map((piece) => vocabulary.idOf(piece)), END];
      const key = ids.join();
      const row = rowOf.get(key) ?? sources.push(ids) - 1;
      rowOf.set(key, row);
      return row;
    });
  });

  const lengthOf = (row: number): number => sources[row].length;
  const sorted = [...sources.keys()].sort((a, b) => lengthOf(a) - lengthOf(b));
  const batches = cutByTokens(sorted, lengthOf, BATCH_TOKENS / settings.beam);
  const outputs: number[][] = new Array(sources.length);
  for (const [done, rows] of batches.entries()) {
    const results = search(
      stepper,
      rows.map((row) => sources[row]),
      settings,
    );
    for (const [i, row] of rows.entries()) outputs[row] = results[i];
    watcher.progress?.((done + 1) / batches.length);
    await setImmediate();
    watcher.signal.throwIfAborted();
  }
  return rowsOfLines.map((rows) => text.toText(rows.flatMap((row) => outputs[row]).map((id) => vocabulary.pieces[id])));
}
