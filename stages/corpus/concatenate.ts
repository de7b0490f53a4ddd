import type { JobOf, Metrics } from '../../runner/stage.js';
import { isBlank } from '../io/words.js';
import type { concatenateStage } from './definitions.js';
import { COLUMNS, type Column, type Corpus, folderColumns, writeBatches } from './folder.js';
import { inputBatches } from './rows.js';

export async function concatenate(job: JobOf<typeof concatenateStage>): Promise<Metrics> {
  const { corpora } = job.inputs;
  const present = corpora.map(folderColumns);
  const inAny = COLUMNS.filter((column) => present.some((columns) => columns.includes(column)));
  const canKeep = (column: Column): boolean => {
    if (column === 'documents') return true;
    // Documents have a context, even if it has not been written out, so an empty one would be wrong.
    const lacks = (columns: Column[]): boolean =>
      !columns.includes(column) && (column !== 'context' || columns.includes('documents'));
    return column !== 'phases' && !present.some(lacks);
  };
  for (const column of inAny.filter((name) => !canKeep(name))) {
    const cause = column === 'phases' ? 'they would start again with each corpus' : 'some of the corpora have none';
    job.warn(`The ${column} are left out, since ${cause}.`);
  }

  // Documents of two corpora must not run together, even where their names are the same.
  async function* batches(): AsyncGenerator<Corpus> {
    for (const [index, corpus] of corpora.entries()) {
      let line = 0;
      for await (const batch of inputBatches({ ...job, inputs: { corpus } })) {
        const names = batch.documents ?? batch.source.map(() => String(++line));
        const documents = names.map((name) => (isBlank(name) ? '' : `${index + 1}:${name}`));
        yield { context: batch.source.map(() => ''), ...batch, documents };
      }
    }
  }
  return { pairs: await writeBatches(job.outputs.corpus, inAny.filter(canKeep), batches()) };
}
