/** How a model that reads context gets it: the sentence before, START as a separator, and then the sentence. */
import { InputError } from '../../runner/stage.js';
import { type Corpus, folderColumns } from '../corpus/folder.js';
import { END, START } from './vocabulary.js';

/** Lines to translate. A model that reads no context takes no notice of it. */
export type Sources = Pick<Corpus, 'source' | 'context'>;

/** The encoder's input. The context loses its start where both would pass `maxLength`. */
export function sourceIds(sentence: readonly number[], context: readonly number[], maxLength: number): number[] {
  const kept = Math.min(context.length, maxLength - sentence.length - 1);
  return kept > 0 ? [...context.slice(-kept), START, ...sentence, END] : [...sentence, END];
}

/** Neighbouring rows are no substitute: after a selection or a shuffle they are not neighbours in their document. */
export function requireContext(folder: string): void {
  if (folderColumns(folder).includes('context')) return;
  throw new InputError(
    `The model reads each sentence's context, but ${folder} has none. Add it with corpus/context, before any row is dropped or moved.`,
  );
}
