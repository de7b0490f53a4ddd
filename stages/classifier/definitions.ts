import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { encodingSetting } from '../io/settings.js';
import { checkPatience, precisionSetting } from '../model/settings.js';
import { checkPretrained, pretrainedInput, pretrainedSettings } from '../pretrained/settings.js';
import { sharing } from '../versions.js';
import { learningSettings } from './settings.js';

const TRAINING_CODE = sharing('lines', 'corpus', 'classifier', 'networks', 'random', 'training');

const count = { type: 'integer', minimum: 1 } as const;
const start = { description: 'The classifier to start from.', kind: 'folder' } as const;
const text = { description: 'Plain text, one sentence a line.', kind: 'file', list: true } as const;
const exclude = {
  description: 'Test sets, as corpora or text files. Their sentences are never used, whatever their case or spacing.',
  kind: 'any',
  list: true,
  optional: true,
} as const;
const outputs = { classifier: { description: 'Configuration, weights and vocabulary.', kind: 'folder' } } as const;

const sizeMetrics = { vocabulary: 'Pieces that the classifier knows.', parameters: 'Its number of weights.' };
const trainingMetrics = {
  sentences: 'Sentences trained on. Empty ones are left out.',
  excluded: 'Sentences left out, those of `dev` too, for being in `exclude`.',
  steps: 'Updates of the weights.',
  best_step: 'The step whose weights were kept.',
  curve: 'The mean training loss and the dev scores at each scoring.',
};

export const importStage = defineStage({
  name: 'classifier/import',
  version: 2,
  shared: sharing('lines', 'corpus', 'classifier'),
  description: 'Imports a pretrained BERT from the Hugging Face Hub or a folder, with its labels if it has any.',
  inputs: { folder: pretrainedInput },
  settings: {
    ...pretrainedSettings,
    layers: { description: 'Keeps only the first so many layers, for speed. Default: all.', ...count },
  },
  outputs,
  metrics: { ...sizeMetrics, layers: 'Its number of layers.', labels: 'The labels that it can already predict.' },
  check: checkPretrained,
  run: async (job): Promise<Metrics> => (await import('./import.js')).importBert(job),
});

export const createStage = defineStage({
  name: 'classifier/create',
  version: 2,
  shared: sharing('lines', 'corpus', 'bpe', 'classifier', 'networks', 'random'),
  description: 'Makes a small BERT with random weights, and a vocabulary learnt from text. It needs no network.',
  inputs: { text, exclude },
  settings: {
    merges: { description: 'BPE merges to learn: about the size of the vocabulary.', ...count, default: 4000 },
    lowercase: { description: 'Whether it reads text in lower case.', type: 'boolean', default: true },
    layers: { description: 'Layers in the encoder.', ...count, maximum: 48, default: 2 },
    width: { description: 'The size of its states.', ...count, maximum: 4096, multipleOf: 2, default: 128 },
    heads: { description: 'Attention heads; must divide `width`.', ...count, default: 2 },
    feed_forward: {
      description: 'The inner size of feed-forward blocks. Default: 4 times `width`.',
      ...count,
      maximum: 32768,
    },
    positions: {
      description: 'The most pieces that it reads of a sentence, with the two that mark its ends.',
      ...count,
      minimum: 3,
      maximum: 4096,
      default: 512,
    },
    seed: { description: 'Decides the weights.', type: 'integer', default: 1 },
    encoding: encodingSetting,
  },
  outputs,
  metrics: { ...sizeMetrics, excluded: 'Sentences left out for being in `exclude`.' },
  check: ({ width, heads }) => (width % heads ? [`heads (${heads}) must divide width (${width}).`] : []),
  run: async (job): Promise<Metrics> => (await import('./create.js')).create(job),
});

export const pretrainStage = defineStage({
  name: 'classifier/pretrain',
  version: 2,
  shared: TRAINING_CODE,
  description: 'Trains a BERT as a masked language model, to fill gaps in text that has no labels.',
  inputs: {
    classifier: start,
    text,
    dev: { description: 'Plain text, for choosing the best weights by perplexity.', kind: 'file', optional: true },
    exclude,
  },
  settings: {
    mask: {
      description: "The share of each sentence's pieces to predict.",
      type: 'number',
      exclusiveMinimum: 0,
      maximum: 1,
      default: 0.15,
    },
    pieces: {
      description: 'What may fill a gap: the pieces that are `seen` in `text` and `dev`, which is quicker, or `all`.',
      enum: ['seen', 'all'],
      default: 'seen',
    },
    ...learningSettings(0.0001),
    encoding: encodingSetting,
  },
  outputs,
  metrics: {
    ...trainingMetrics,
    dev_perplexity: 'The perplexity of the kept weights on the gaps in `dev`, which are always the same.',
    dev_accuracy: 'The share of those gaps that they fill rightly, from 0 to 100.',
  },
  parallel: true,
  engine: true,
  check: checkPatience,
  run: async (job): Promise<Metrics> => (await import('./pretrain.js')).pretrain(job),
});

export const fineTuneStage = defineStage({
  name: 'classifier/fine-tune',
  version: 2,
  shared: { ...TRAINING_CODE, ...sharing('metrics') },
  description: 'Trains a BERT to give each sentence of a corpus its label.',
  inputs: {
    classifier: start,
    corpus: { description: 'A corpus with labels.', kind: 'folder' },
    dev: { description: 'Another, for choosing the best weights.', kind: 'folder', optional: true },
    exclude,
  },
  settings: {
    side: { description: 'The side of the corpora to read.', enum: ['source', 'target'], default: 'target' },
    balance: {
      description: 'Gives each label the same weight in the loss, however rare it is.',
      type: 'boolean',
      default: false,
    },
    select_by: {
      description: 'Which weights to keep: the best on `dev` by macro F1 or by loss. With no `dev`, the last.',
      enum: ['f1', 'loss', 'last'],
      default: 'f1',
    },
    ...learningSettings(0.00005),
  },
  outputs,
  metrics: {
    ...trainingMetrics,
    labels: 'The labels that it can predict.',
    dev_f1: 'The macro F1 of the kept weights on `dev`, from 0 to 100.',
    dev_accuracy: 'Their accuracy there.',
    dev_loss: 'Their mean cross-entropy there.',
  },
  parallel: true,
  engine: true,
  check: checkPatience,
  run: async (job): Promise<Metrics> => (await import('./fine-tune.js')).fineTune(job),
});

export const predictStage = defineStage({
  name: 'classifier/predict',
  version: 1,
  shared: sharing('lines', 'classifier', 'networks'),
  description: 'Gives each line of plain text its likeliest label, and the probability of every label.',
  inputs: {
    classifier: { description: 'A classifier that has learnt labels.', kind: 'folder' },
    text: { description: 'One sentence a line.', kind: 'file' },
  },
  settings: { precision: precisionSetting, encoding: encodingSetting },
  outputs: {
    labels: { description: 'One label a line. An empty line stays empty.', kind: 'file' },
    probabilities: {
      description: 'A column for each label, and a row for each line.',
      kind: 'file',
      fileName: 'probabilities.csv',
    },
  },
  metrics: { lines: 'Lines read.', cut_lines: 'Those of them that were too long to read whole.' },
  parallel: true,
  engine: true,
  run: async (job): Promise<Metrics> => (await import('./predict.js')).predict(job),
});

export const classifierStages: readonly StageDefinition[] = [
  importStage,
  createStage,
  pretrainStage,
  fineTuneStage,
  predictStage,
];
