import { defineStage, type Matrix, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { wordListInput, wordsSetting } from '../eval/pronoun-words.js';
import { encodingSetting } from '../io/settings.js';
import { sharing } from '../versions.js';

const pairs = 'The number of sentence pairs written.';

export const mineStage = defineStage({
  name: 'data/mine',
  version: 1,
  shared: sharing('lines', 'pronouns'),
  description: 'Finds the sentences in which a model mistranslated a pronoun, or any listed word.',
  inputs: {
    hypothesis: { description: "The model's translations, tokenized.", kind: 'file' },
    reference: { description: 'The reference translations, tokenized.', kind: 'file' },
    links: { description: 'From align/words, with `hypothesis` as source and `reference` as target.', kind: 'file' },
    source: { description: 'The source sentences, to show in the table of errors.', kind: 'file', optional: true },
    word_list: wordListInput,
  },
  settings: {
    words: wordsSetting,
    kinds: {
      description:
        'The errors that count. A listed word of the reference is confused with another listed word, replaced by an ' +
        'unlisted one, or missing; an extra one is in the translation alone.',
      type: 'array',
      items: { type: 'string', enum: ['confused', 'replaced', 'missing', 'extra'] },
      minItems: 1,
      uniqueItems: true,
      default: ['confused', 'replaced', 'missing'],
    },
    encoding: encodingSetting,
  },
  outputs: {
    lines: { description: 'The numbers of the lines with an error, from 1, for data/select.', kind: 'file' },
    errors: { description: 'Each error, with its two words and its sentences.', kind: 'file', fileName: 'errors.csv' },
    confusion: {
      description: 'How often each word of the references (rows) came out as each word (columns).',
      kind: 'file',
      fileName: 'confusion.csv',
    },
  },
  metrics: {
    sentences: 'The number of sentences read.',
    mined: 'How many of them have an error that counts.',
    errors: 'The number of errors that count.',
    outcomes: 'How many listed words were correct, confused, replaced, missing or extra.',
  },
  inspect: {
    matrices: async ({ outputs }): Promise<Matrix[]> => [
      await (await import('./read-confusion.js')).readConfusion(outputs.confusion),
    ],
  },
  run: async (job): Promise<Metrics> => (await import('./mine.js')).mine(job),
});

export const selectStage = defineStage({
  name: 'data/select',
  version: 1,
  shared: sharing('lines', 'corpus', 'random'),
  description: 'Takes the listed lines of a corpus or, as a control, equally many random ones.',
  inputs: {
    corpus: { description: 'The whole corpus.', kind: 'folder' },
    lines: { description: 'Line numbers from 1, one a line, in the order wanted.', kind: 'file' },
  },
  settings: {
    random: {
      description: 'Take as many lines as are listed, but at random from the whole corpus.',
      type: 'boolean',
      default: false,
    },
    seed: { description: 'Seeds the random choice.', type: 'integer', default: 1 },
  },
  outputs: { corpus: { description: 'The subset, with all columns.', kind: 'folder' } },
  metrics: { pairs },
  run: async (job): Promise<Metrics> => (await import('./select.js')).select(job),
});

export const mixStage = defineStage({
  name: 'data/mix',
  version: 1,
  shared: sharing('lines', 'corpus', 'random'),
  description: 'Lays out one epoch of training as passes over a corpus and over a subset of it, or a second corpus.',
  inputs: {
    corpus: { description: 'The main corpus.', kind: 'folder', optional: true },
    subset: { description: 'A subset of it, or any other corpus.', kind: 'folder', optional: true },
  },
  settings: {
    schedule: {
      description: 'The passes, in order. Each is a phase: training shuffles only within it.',
      type: 'array',
      items: { type: 'string', enum: ['corpus', 'subset'] },
      minItems: 1,
      maxItems: 100,
      default: ['corpus', 'corpus', 'subset'],
    },
    shuffle: { description: 'Shuffle all the passes together, as one phase.', type: 'boolean', default: false },
    seed: { description: 'Seeds the shuffle.', type: 'integer', default: 1 },
  },
  outputs: { corpus: { description: 'The pairs of one epoch in order, with a `phases` column.', kind: 'folder' } },
  metrics: { pairs, phases: 'The number of phases.' },
  check: ({ schedule }, givenInputs) =>
    [...new Set(schedule)]
      .filter((part) => !givenInputs.includes(part))
      .map((part) => `\`schedule\` has a pass over \`${part}\`, but that input is not given.`),
  run: async (job): Promise<Metrics> => (await import('./mix.js')).mix(job),
});

const share = { type: 'number', exclusiveMinimum: 0, maximum: 1 } as const;

export const orderStage = defineStage({
  name: 'data/order',
  version: 1,
  shared: sharing('lines', 'corpus', 'random'),
  description: 'Lays out a curriculum: orders a corpus by difficulty, in phases that every training stage follows.',
  inputs: {
    corpus: { description: 'With `scores`, as data/difficulty writes them: the higher, the harder.', kind: 'folder' },
  },
  settings: {
    order: {
      description: 'The curriculum, or one of its controls.',
      enum: ['easy-to-hard', 'hard-to-easy', 'shuffled'],
      default: 'easy-to-hard',
    },
    phase_size: {
      description:
        'Pairs in a phase. Training shuffles within a phase and ends a batch with it, so give a multiple of the batch.',
      type: 'integer',
      minimum: 1,
      default: 256,
    },
    pacing: {
      description:
        'With `none`, each pair comes once, in order. Otherwise each phase is drawn from the front of the order, which widens at this pace.',
      enum: ['none', 'linear', 'root', 'exponential'],
      default: 'none',
    },
    start: { description: 'With pacing, the share of the pairs that is open at first.', ...share, default: 0.2 },
    open_at: {
      description: 'With pacing, the share of the schedule after which all pairs are open.',
      ...share,
      default: 0.75,
    },
    passes: {
      description: "With pacing, the schedule's length, in times the corpus.",
      type: 'number',
      exclusiveMinimum: 0,
      maximum: 100,
      default: 1,
    },
    seed: { description: 'Decides ties, the shuffled order and the draws.', type: 'integer', default: 1 },
  },
  outputs: { corpus: { description: 'The pairs in order, with a `phases` column.', kind: 'folder' } },
  metrics: { pairs, phases: 'The number of phases.' },
  check: ({ pacing, passes }) =>
    pacing === 'none' && passes !== 1
      ? ["`passes` needs a `pacing`. To repeat a fixed order, raise the training's `epochs`."]
      : [],
  run: async (job): Promise<Metrics> => (await import('./order.js')).order(job),
});

export const dataStages: readonly StageDefinition[] = [mineStage, selectStage, mixStage, orderStage];
