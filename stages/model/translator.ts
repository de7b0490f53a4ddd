/** Translates lines of plain text, in batches of like length. */
import { setImmediate } from 'node:timers/promises';
import { batchesByLength } from './batches.js';
import { encoderInputs, type Sources } from './context.js';
import type { Model } from './folder.js';
import { type SearchSettings, type Stepper, search } from './search.js';

/** Source pieces in a batch, times the beam. It is fixed, as a batch's shape can change the last bits of a result. */
const BATCH_TOKENS = 6000;

export interface Watcher {
  /** Called after each batch with the share of the pieces that are done. */
  progress?(share: number): void;
  /** Called with the index of each line that is too long, and so is translated in parts. */
  split?(line: number): void;
  readonly signal: AbortSignal;
}

/** A line as ids: the parts that are translated on their own, which as a rule are one, or nothing. */
type Parts = number[][];

/** Sorted by length, and cut into batches. */
function batchesOf<Item>(items: readonly Item[], lengthOf: (item: Item) => number, beam: number): Item[][] {
  return batchesByLength(items.map(lengthOf), BATCH_TOKENS / beam).map((rows) => rows.map((row) => items[row]));
}

/** `takes` is asked once for each batch. The lines of a batch that it leaves to another job are null. */
export async function translateLines(
  { text, vocabulary }: Pick<Model, 'text' | 'vocabulary'>,
  stepper: Stepper,
  { source, context }: Sources,
  settings: SearchSettings,
  watcher: Watcher,
  takes: () => boolean = () => true,
): Promise<(string | null)[]> {
  /** Equal lines are translated once, and so alike. */
  const distinct = new Map<string, Parts>();
  const sources = source.map((line, index) => {
    const { parts: pieces, isCut } = text.toParts(line);
    if (isCut) watcher.split?.(index);
    const parts = encoderInputs({ text, vocabulary }, pieces, context?.[index]);
    const key = parts.join();
    if (!distinct.has(key)) distinct.set(key, parts);
    return distinct.get(key) as Parts;
  });

  const lengthOf = (parts: Parts): number => parts.reduce((sum, ids) => sum + ids.length, 0) || 1;
  const batches = batchesOf([...distinct.values()], lengthOf, settings.beam).filter(takes);
  // An imported model is searched as it is in the library that it came from.
  const searching = { ...settings, isPatient: text.settings.subwords !== undefined };
  const translations = new Map<Parts, string>();
  for (const [done, batch] of batches.entries()) {
    const outputs = new Map<number[], number[]>();
    // One round, unless a single line is larger than a batch.
    for (const sentences of batchesOf(batch.flat(), (ids) => ids.length, settings.beam)) {
      for (const [i, ids] of search(stepper, sentences, searching).entries()) outputs.set(sentences[i], ids);
      await setImmediate();
      watcher.signal.throwIfAborted();
    }
    for (const parts of batch) {
      const ids = parts.flatMap((part) => outputs.get(part) as number[]);
      translations.set(parts, text.toText(ids.map((id) => vocabulary.pieces[id])));
    }
    watcher.progress?.((done + 1) / batches.length);
  }
  return sources.map((parts) => translations.get(parts) ?? null);
}
