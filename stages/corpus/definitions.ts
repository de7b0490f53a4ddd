import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { encodingSetting as encoding } from '../io/settings.js';
import { sharing } from '../versions.js';

export const loadStage = defineStage({
  name: 'corpus/load',
  version: 1,
  shared: sharing('lines', 'corpus'),
  description: 'Makes a corpus from line-aligned files, plain or gzipped.',
  inputs: {
    source: { description: 'The sentences to translate.', kind: 'file' },
    target: { description: 'Their translations.', kind: 'file' },
    documents: { description: "The name of each sentence's document, one a line.", kind: 'file', optional: true },
    labels: { description: "Each sentence's label, one a line.", kind: 'file', optional: true },
  },
  settings: { encoding },
  outputs: { corpus: { description: 'The corpus.', kind: 'folder' } },
  metrics: { pairs: 'Sentence pairs in the corpus.' },
  run: async (job): Promise<Metrics> => (await import('./load.js')).load(job),
});

export const corpusStages: readonly StageDefinition[] = [loadStage];
