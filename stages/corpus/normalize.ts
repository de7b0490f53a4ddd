import type { JobOf, Metrics } from '../../runner/stage.js';
import { createNormalizer } from '../text/normalizer.js';
import type { normalizeCorpusStage } from './definitions.js';
import { type Corpus, folderColumns, writeBatches } from './folder.js';
import { inputBatches } from './rows.js';

export async function normalizeCorpus(job: JobOf<typeof normalizeCorpusStage>): Promise<Metrics> {
  const { unicode, collapse_whitespace: collapseWhitespace, lowercase, hindi } = job.settings;
  const [normalizeSource, normalizeTarget] = ['source', 'target'].map((side) =>
    createNormalizer({
      unicode,
      collapseWhitespace,
      lowercase: lowercase === true || lowercase === side,
      hindi: hindi === true || hindi === side,
    }),
  );
  let changed = 0;
  async function* batches(): AsyncGenerator<Corpus> {
    for await (const batch of inputBatches(job)) {
      const source = batch.source.map(normalizeSource);
      const target = batch.target.map(normalizeTarget);
      changed += source.filter((line, row) => line !== batch.source[row] || target[row] !== batch.target[row]).length;
      yield { ...batch, source, target, context: batch.context?.map(normalizeSource) };
    }
  }
  const pairs = await writeBatches(job.outputs.corpus, folderColumns(job.inputs.corpus), batches());
  return { pairs, changed };
}
