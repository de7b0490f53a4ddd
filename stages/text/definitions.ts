import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { encodingSetting as encoding } from '../io/settings.js';
import { sharing } from '../versions.js';
import { HINDI_DESCRIPTION, languageSetting, normalizerSettings } from './settings.js';

const text = { description: 'One sentence a line, plain or gzipped.', kind: 'file' } as const;
const texts = { ...text, description: 'One file or several, plain or gzipped.', list: true } as const;
const language = { ...languageSetting, required: true } as const;
const lowercase = { description: 'Writes everything in lower case.', type: 'boolean', default: false } as const;
const separator = {
  description: 'The mark that ends every piece of a word but its last.',
  type: 'string',
  pattern: '^\\S+$',
  default: '@@',
} as const;

/** What the stages that rewrite a file line by line have in common. */
const lineByLine = {
  outputs: { text: { description: 'One line for each line of the input.', kind: 'file' } },
  metrics: { lines: 'Lines read and written.' },
  parallel: true,
} as const;

export const tokenizeStage = defineStage({
  name: 'text/tokenize',
  version: 1,
  shared: sharing('lines', 'tokenizer'),
  description: 'Splits punctuation from words, as the Moses tokenizer in sacremoses does.',
  inputs: {
    text,
    abbreviations: {
      description: "Words that keep their period, one a line, as in Moses' nonbreaking prefixes. Replaces our list.",
      kind: 'file',
      optional: true,
    },
  },
  settings: {
    language,
    lowercase,
    escape: { description: 'Writes & | < > \' " [ ] as XML entities, for Moses.', type: 'boolean', default: false },
    split_hyphens: { description: 'Writes "well-known" as "well @-@ known".', type: 'boolean', default: false },
    encoding,
  },
  ...lineByLine,
  run: async (job): Promise<Metrics> => (await import('./tokenize.js')).tokenize(job),
});

export const detokenizeStage = defineStage({
  name: 'text/detokenize',
  version: 1,
  shared: sharing('lines', 'tokenizer'),
  description: 'Joins punctuation to its words again, as the Moses detokenizer in sacremoses does.',
  inputs: { text },
  settings: {
    language,
    unescape: { description: "Turns the tokenizer's XML entities into characters.", type: 'boolean', default: true },
    typographic: {
      description: 'Also attaches the marks that Moses leaves standing alone: ” ’ … and the Devanagari danda.',
      type: 'boolean',
      default: false,
    },
    encoding,
  },
  ...lineByLine,
  run: async (job): Promise<Metrics> => (await import('./detokenize.js')).detokenize(job),
});

export const normalizeTextStage = defineStage({
  name: 'text/normalize',
  version: 1,
  shared: sharing('lines', 'normalizer'),
  description: 'Normalizes the Unicode form, whitespace and case of one file, and writes it as UTF-8.',
  inputs: { text },
  settings: {
    ...normalizerSettings,
    lowercase,
    hindi: { description: `Normalizes Hindi ${HINDI_DESCRIPTION}.`, type: 'boolean', default: false },
    encoding,
  },
  ...lineByLine,
  run: async (job): Promise<Metrics> => (await import('./normalize.js')).normalizeText(job),
});

export const learnBpeStage = defineStage({
  name: 'text/learn-bpe',
  version: 1,
  shared: sharing('lines', 'bpe'),
  description: 'Learns byte-pair encoding: the same codes as subword-nmt. Give both languages for joint codes.',
  inputs: { text: texts },
  settings: {
    merges: { description: 'How many merges to learn.', type: 'integer', minimum: 0, default: 10000 },
    min_frequency: { description: 'Stops when no pair occurs this often.', type: 'integer', minimum: 1, default: 2 },
    total_symbols: {
      description: 'Makes `merges` the number of all symbols, by taking the number of characters from it.',
      type: 'boolean',
      default: false,
    },
    encoding,
  },
  outputs: { codes: { description: "The merges, in subword-nmt's format.", kind: 'file' } },
  metrics: { merges: 'Merges learnt.', distinct_words: 'Distinct words in the text.' },
  run: async (job): Promise<Metrics> => (await import('./learn-bpe.js')).learnBpe(job),
});

export const applyBpeStage = defineStage({
  name: 'text/apply-bpe',
  version: 1,
  shared: sharing('lines', 'bpe', 'random'),
  description: 'Cuts words into pieces with learnt codes, as subword-nmt does.',
  inputs: {
    text,
    codes: { description: 'From text/learn-bpe or subword-nmt.', kind: 'file' },
    vocabulary: {
      description: 'From text/vocabulary on segmented text. A piece that is not in it is cut smaller.',
      kind: 'file',
      optional: true,
    },
  },
  settings: {
    merges: { description: 'Uses only this many of the merges. Default: all.', type: 'integer', minimum: 0 },
    separator,
    vocabulary_threshold: {
      description: 'Treats entries of the vocabulary with a lower count as absent.',
      type: 'integer',
      minimum: 0,
    },
    glossaries: {
      description: 'Regular expressions whose matches are cut out of their words, and never split.',
      type: 'array',
      items: { type: 'string', minLength: 1 },
      default: [],
    },
    dropout: { description: 'The chance of skipping each merge.', type: 'number', minimum: 0, maximum: 1, default: 0 },
    seed: { description: 'The seed of the dropout.', type: 'integer', default: 1 },
    encoding,
  },
  ...lineByLine,
  check: (settings, given) =>
    settings.vocabulary_threshold !== undefined && !given.includes('vocabulary')
      ? ['`vocabulary_threshold` needs the input `vocabulary`.']
      : [],
  run: async (job): Promise<Metrics> => (await import('./apply-bpe.js')).applyBpe(job),
});

export const undoBpeStage = defineStage({
  name: 'text/undo-bpe',
  version: 1,
  shared: sharing('lines', 'bpe'),
  description: 'Joins the pieces of each word again, and drops a separator left at the end of a line.',
  inputs: { text },
  settings: { separator, encoding },
  outputs: lineByLine.outputs,
  metrics: lineByLine.metrics,
  run: async (job): Promise<Metrics> => (await import('./undo-bpe.js')).joinPieces(job),
});

export const vocabularyStage = defineStage({
  name: 'text/vocabulary',
  version: 1,
  shared: sharing('lines', 'bpe'),
  description: "Counts the words or pieces of a text, as subword-nmt's get-vocab does.",
  inputs: { text: texts },
  settings: {
    min_frequency: { description: 'Leaves out rarer words.', type: 'integer', minimum: 1, default: 1 },
    size: { description: 'Keeps only this many of the most frequent. Default: all.', type: 'integer', minimum: 1 },
    encoding,
  },
  outputs: { vocabulary: { description: 'A word and its count on each line, most frequent first.', kind: 'file' } },
  metrics: { entries: 'Lines written.', distinct_words: 'Distinct words in the text.', words: 'Words in the text.' },
  run: async (job): Promise<Metrics> => (await import('./vocabulary.js')).vocabulary(job),
});

export const textStages: readonly StageDefinition[] = [
  tokenizeStage,
  detokenizeStage,
  normalizeTextStage,
  learnBpeStage,
  applyBpeStage,
  undoBpeStage,
  vocabularyStage,
];
