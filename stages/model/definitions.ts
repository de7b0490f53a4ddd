import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { wordListInput, wordsSetting } from '../eval/pronoun-words.js';
import { encodingSetting } from '../io/settings.js';
import { languageSetting } from '../text/settings.js';
import { sharing } from '../versions.js';
import { contrastiveStage, scoreStage } from './scoring-definitions.js';
import { checkPatience, trainingSettings } from './settings.js';
import { joinShardsStage, MODEL_CODE, translateShardStage, translateStage } from './translation-definitions.js';

const TRAINING_CODE = sharing(...MODEL_CODE, 'corpus', 'metrics', 'random', 'training');

const corpusInput = {
  description: 'The corpus to learn from, as plain text. Its phases, if it has any, are taken in order in each epoch.',
  kind: 'folder',
} as const;
const devInput = { description: 'A corpus for choosing the best weights.', kind: 'folder', optional: true } as const;
const modelOutput = { description: 'Configuration, weights and text processing.', kind: 'folder' } as const;

const trainingMetrics = {
  pairs: 'Pairs trained on.',
  skipped: 'Pairs left out, for an empty side or one of more than `max_length` pieces.',
  steps: 'Updates of the weights.',
  best_step: 'The step whose weights were kept.',
  dev_bleu: 'Their BLEU on `dev`, by greedy search; lower-cased if the model is.',
  dev_perplexity: 'Their perplexity on `dev`, per piece.',
  curve: 'The mean training loss and the dev scores at each scoring.',
};

export const trainStage = defineStage({
  name: 'model/train',
  version: 1,
  shared: TRAINING_CODE,
  description: 'Trains a Transformer or an RNN from nothing. The model does its own tokenizing and BPE.',
  inputs: {
    corpus: corpusInput,
    dev: devInput,
    codes: {
      description: 'BPE codes for both languages, learnt on tokenized text. Default: learnt from `corpus`.',
      kind: 'file',
      optional: true,
    },
  },
  settings: {
    source_language: {
      ...languageSetting,
      description: "A code such as de, which chooses the tokenizer's rules for the source.",
      default: 'en',
    },
    target_language: {
      ...languageSetting,
      description: 'A code such as en, for the target and the output.',
      default: 'en',
    },
    lowercase: { description: 'Whether the model reads and writes lower case only.', type: 'boolean', default: false },
    context: {
      description: 'Whether the model also reads the source sentence before each one. The corpora need a `context`.',
      type: 'boolean',
    },
    merges: {
      description: 'BPE merges to learn when there are no `codes`. Default: 8,000.',
      type: 'integer',
      minimum: 1,
    },
    max_length: {
      description: 'The most pieces in a sentence. Training skips longer ones, and translation cuts them into parts.',
      type: 'integer',
      minimum: 2,
      maximum: 4096,
      default: 200,
    },
    architecture: {
      description: '`rnn` is a one-layer bidirectional LSTM with Luong attention and input feeding.',
      enum: ['transformer', 'rnn'],
      default: 'transformer',
    },
    hidden: {
      description: "RNN only: the size of the decoder's state.",
      type: 'integer',
      minimum: 2,
      maximum: 4096,
      multipleOf: 2,
      default: 512,
    },
    layers: {
      description: 'Transformer only: layers in the encoder, and in the decoder.',
      type: 'integer',
      minimum: 1,
      maximum: 48,
      default: 3,
    },
    width: {
      description: "The size of embeddings, and of a Transformer's states.",
      type: 'integer',
      minimum: 2,
      maximum: 4096,
      multipleOf: 2,
      default: 256,
    },
    heads: {
      description: 'Transformer only: attention heads; must divide `width`.',
      type: 'integer',
      minimum: 1,
      default: 4,
    },
    feed_forward: {
      description: 'Transformer only: the inner size of feed-forward blocks. Default: 4 times `width`.',
      type: 'integer',
      minimum: 1,
      maximum: 32768,
    },
    norm: {
      description: 'Transformer only: layer normalization before each block, or after it.',
      enum: ['pre', 'post'],
      default: 'pre',
    },
    ...trainingSettings({ epochs: 10, learning_rate: 0.001, warmup: 500 }),
  },
  outputs: { model: modelOutput },
  metrics: { ...trainingMetrics, vocabulary: 'Pieces that the model knows.', parameters: 'Its number of weights.' },
  parallel: true,
  engine: true,
  check(settings, inputs) {
    const mistakes = checkPatience(settings, inputs);
    if (settings.architecture === 'transformer' && settings.width % settings.heads)
      mistakes.push(`heads (${settings.heads}) must divide width (${settings.width}).`);
    if (settings.merges && inputs.includes('codes')) mistakes.push('Give merges or a codes input, not both.');
    return mistakes;
  },
  run: async (job): Promise<Metrics> => (await import('./train.js')).train(job),
});

export const fineTuneStage = defineStage({
  name: 'model/fine-tune',
  version: 2,
  shared: { ...TRAINING_CODE, ...sharing('pronouns') },
  description:
    'Trains a model further, on the usual loss or a hybrid of it with a discriminative one, which sets each ' +
    "reference token against the model's own best token.",
  inputs: {
    model: { description: 'The model to start from.', kind: 'folder' },
    corpus: corpusInput,
    dev: devInput,
    word_list: wordListInput,
  },
  settings: {
    context: {
      description: 'Teaches a model of single sentences to read context. One that reads it already always does.',
      type: 'boolean',
    },
    loss: { description: 'The discriminative loss.', enum: ['none', 'max-margin', 'log-likelihood'], default: 'none' },
    tokens: {
      description: 'Where it applies: everywhere, or with `pronouns` to the listed words, be they pronouns or terms.',
      enum: ['all', 'pronouns'],
      default: 'all',
    },
    words: {
      ...wordsSetting,
      description:
        'The whole words, in any letter case, that `tokens: pronouns` targets. Default: 43 English pronouns.',
    },
    encoding: { ...encodingSetting, description: 'The encoding of `word_list`.' },
    lambda: {
      description: "The generative loss's share of the hybrid.",
      type: 'number',
      minimum: 0,
      maximum: 1,
      default: 0.5,
    },
    margin: {
      description: 'For `max-margin`. It changes the gradient only with `exclude_reference`.',
      type: 'number',
      minimum: 0,
      default: 0.3,
    },
    temperature: {
      description: 'Divides the scores in `log-likelihood`.',
      type: 'number',
      exclusiveMinimum: 0,
      default: 1,
    },
    exclude_reference: {
      description: 'Where the model already prefers the reference token, set it against the second best.',
      type: 'boolean',
      default: false,
    },
    weighting: {
      description:
        "What the discriminative loss of the targeted tokens is divided by: the batch's target tokens (`mean`), the " +
        'targeted ones (`targeted`), or both (`sum`).',
      enum: ['mean', 'targeted', 'sum'],
      default: 'mean',
    },
    ...trainingSettings({ epochs: 1, learning_rate: 0.0002, warmup: 50 }),
  },
  outputs: { model: modelOutput },
  metrics: trainingMetrics,
  parallel: true,
  engine: true,
  check: checkPatience,
  run: async (job): Promise<Metrics> => (await import('./fine-tune.js')).fineTune(job),
});

export const modelStages: readonly StageDefinition[] = [
  trainStage,
  fineTuneStage,
  translateStage,
  translateShardStage,
  joinShardsStage,
  scoreStage,
  contrastiveStage,
];
