/** How a model that reads context gets it: the sentence before, START as a separator, and then the sentence. */
import { InputError } from '../../runner/stage.js';
import { type Corpus, folderColumns } from '../corpus/folder.js';
import type { Model } from './folder.js';
import { END, START } from './vocabulary.js';

/** Lines to translate. A model that reads no context takes no notice of it. */
export type Sources = Pick<Corpus, 'source' | 'context'>;

/** The encoder's input. The context loses its start where both would pass `maxLength`. */
export function sourceIds(sentence: readonly number[], context: readonly number[], maxLength: number): number[] {
  const kept = Math.min(context.length, maxLength - sentence.length - 1);
  return kept > 0 ? [...context.slice(-kept), START, ...sentence, END] : [...sentence, END];
}

/** One for each part of a line. The first part's context is `before`, and a later one's is the part before it. */
export function encoderInputs(
  { text, vocabulary }: Pick<Model, 'text' | 'vocabulary'>,
  parts: readonly string[][],
  before = '',
): number[][] {
  const { context, max_length } = text.settings;
  return parts.map((part, i) => {
    const earlier = context ? (parts[i - 1] ?? text.toPieces(before, 'source')) : [];
    return sourceIds(vocabulary.idsOf(part), vocabulary.idsOf(earlier), max_length);
  });
}

/** Neighbouring rows are no substitute: after a selection or a shuffle they are not neighbours in their document. */
export function requireContext(folder: string): void {
  if (folderColumns(folder).includes('context')) return;
  throw new InputError(
    `The model reads each sentence's context, but ${folder} has none. Add it with corpus/context, before any row is dropped or moved.`,
  );
}
