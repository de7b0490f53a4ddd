/** A sentence's context is the source sentence before it in its document. */
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { trimWhitespace } from '../io/words.js';
import type { contextStage } from './definitions.js';
import { COLUMNS, type Corpus, folderColumns, writeBatches } from './folder.js';
import { inputBatches } from './rows.js';

/** The result takes a text's batches in order. A line with no document's name stands alone. */
export function contextFinder(): (source: readonly string[], documents: readonly string[]) => string[] {
  let last = { sentence: '', document: '' };
  return (source, documents) =>
    source.map((sentence, row) => {
      const before = last;
      last = { sentence, document: trimWhitespace(documents[row]) };
      return last.document !== '' && last.document === before.document ? before.sentence : '';
    });
}

export async function addContext(job: JobOf<typeof contextStage>): Promise<Metrics> {
  const { corpus } = job.inputs;
  const present = folderColumns(corpus);
  if (present.includes('context')) {
    throw new InputError(`${corpus} has its context already, and its rows may have been moved since.`);
  }
  if (!present.includes('documents')) {
    throw new InputError(
      `${corpus} has no documents. Give corpus/load the input \`documents\`, or \`documents_column\`.`,
    );
  }
  const contextOf = contextFinder();
  let with_context = 0;
  async function* batches(): AsyncGenerator<Corpus> {
    for await (const batch of inputBatches(job)) {
      const context = contextOf(batch.source, batch.documents ?? []);
      with_context += context.filter((sentence) => sentence !== '').length;
      yield { ...batch, context };
    }
  }
  const columns = COLUMNS.filter((column) => column === 'context' || present.includes(column));
  const pairs = await writeBatches(job.outputs.corpus, columns, batches());
  if (with_context === 0) job.warn(`No two neighbours in ${corpus} share a document, so no pair has a context.`);
  return { pairs, with_context };
}
