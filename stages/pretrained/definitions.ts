import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { sharing } from '../versions.js';
import { checkPretrained, pretrainedInput, pretrainedSettings } from './settings.js';

export const importStage = defineStage({
  name: 'model/import',
  version: 1,
  shared: sharing('networks'),
  description: 'Turns a Marian model, such as those of OPUS-MT, into a model that every stage takes.',
  inputs: { folder: pretrainedInput },
  settings: {
    ...pretrainedSettings,
    language_tag: {
      description: 'For a model of several target languages: `fra` puts `>>fra<<` before each source that has no tag.',
      type: 'string',
      pattern: '^[\\w-]+$',
    },
    split_sentences: {
      description: 'Whether the model translates each sentence of a line on its own. Given several, it may drop some.',
      type: 'boolean',
      default: true,
    },
  },
  outputs: { model: { description: 'Configuration, weights and text processing.', kind: 'folder' } },
  metrics: { vocabulary: 'Pieces that the model knows.', parameters: 'Its number of weights.' },
  check: checkPretrained,
  run: async (job): Promise<Metrics> => (await import('./import.js')).importModel(job),
});

export const pretrainedStages: readonly StageDefinition[] = [importStage];
