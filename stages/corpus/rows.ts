/** The frame of the stages that keep some of a corpus's rows: streamed, in order, with every column. */
import type { Job } from '../../runner/stage.js';
import { type Corpus, corpusBatches, folderColumns, selectRows, writeBatches } from './folder.js';

export interface CorpusJob extends Pick<Job, 'signal' | 'progress'> {
  readonly inputs: { readonly corpus: string };
}

/** Streams the job's input `corpus`, reporting progress and stopping when the run is interrupted. */
export async function* inputBatches(job: CorpusJob): AsyncGenerator<Corpus> {
  let pairs = 0;
  for await (const batch of corpusBatches(job.inputs.corpus)) {
    job.signal.throwIfAborted();
    yield batch;
    pairs += batch.source.length;
    job.progress({ done: pairs, detail: `${pairs} pairs` });
  }
}

/** `keep` gets a batch, a row in it, and that row's place in the whole corpus. */
export async function keepRows(
  job: CorpusJob,
  folder: string,
  keep: (batch: Corpus, row: number, place: number) => boolean,
): Promise<{ pairs: number; dropped: number }> {
  let read = 0;
  async function* kept(): AsyncGenerator<Corpus> {
    for await (const batch of inputBatches(job)) {
      const rows = [...batch.source.keys()].filter((row) => keep(batch, row, read + row));
      read += batch.source.length;
      yield selectRows(batch, rows);
    }
  }
  const pairs = await writeBatches(folder, folderColumns(job.inputs.corpus), kept());
  return { pairs, dropped: read - pairs };
}
