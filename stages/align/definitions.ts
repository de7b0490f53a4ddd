import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { encodingSetting } from '../io/settings.js';
import { sharing } from '../versions.js';

export const wordsStage = defineStage({
  name: 'align/words',
  version: 1,
  shared: sharing('lines', 'aligner'),
  description: "Learns which words translate which, with fast_align's model in both directions, and merges the two.",
  inputs: {
    source: { description: 'Tokenized sentences, one a line.', kind: 'file' },
    target: { description: 'Their tokenized translations.', kind: 'file' },
  },
  settings: {
    symmetrize: {
      description:
        'How the directions are merged. forward gives each target word at most one link, and reverse each source word.',
      type: 'string',
      enum: ['grow-diag-final-and', 'grow-diag-final', 'grow-diag', 'intersection', 'union', 'forward', 'reverse'],
      default: 'grow-diag-final-and',
    },
    lowercase: { description: 'Ignore letter case.', type: 'boolean', default: true },
    iterations: { description: 'Rounds of training.', type: 'integer', minimum: 1, maximum: 100, default: 4 },
    tension: {
      description: 'How strongly links are drawn to the diagonal. At 0, word order counts for nothing.',
      type: 'number',
      minimum: 0,
      maximum: 50,
      default: 4,
    },
    same_word_prior: {
      description: 'Words spelled the same on both sides count as seen together this many more times.',
      type: 'number',
      minimum: 0,
      maximum: 1000,
      default: 1,
    },
    encoding: encodingSetting,
  },
  outputs: {
    links: {
      description: 'One line for each pair. `i-j` links source word i with target word j, counted from 0.',
      kind: 'file',
    },
  },
  metrics: { pairs: 'The number of sentence pairs.', links: 'The number of links.' },
  parallel: true,
  run: async (job): Promise<Metrics> => (await import('./words.js')).alignWords(job),
});

export const alignStages: readonly StageDefinition[] = [wordsStage];
