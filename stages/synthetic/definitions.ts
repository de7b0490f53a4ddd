import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { sharing } from '../versions.js';

export const generateStage = defineStage({
  name: 'corpus/generate',
  version: 1,
  shared: sharing('corpus', 'random'),
  description:
    'Generates a synthetic German-English corpus from a small grammar, for demos and tests: gendered nouns, ' +
    'documents in which every second sentence has a pronoun that refers to the one before, and sentiment labels. ' +
    'No sentence is in two splits.',
  inputs: {},
  settings: {
    pairs: { description: 'Sentence pairs to train on.', type: 'integer', minimum: 1, maximum: 1e7, default: 4000 },
    test_pairs: { description: 'Pairs in dev, and in test.', type: 'integer', minimum: 1, maximum: 1e6, default: 400 },
    seed: { description: 'Decides which sentences are drawn.', type: 'integer', default: 1 },
  },
  outputs: {
    train: { description: 'A corpus with documents and labels.', kind: 'folder' },
    dev: { description: 'The same, for choosing among models.', kind: 'folder' },
    test: { description: 'The same, for scoring.', kind: 'folder' },
  },
  metrics: { pairs: 'Pairs in `train`.', synthetic: 'Always true: scores on this text say nothing about real text.' },
  run: async (job): Promise<Metrics> => (await import('./generate.js')).generate(job),
});

export const syntheticStages: readonly StageDefinition[] = [generateStage];
