import { defineStage, type Evidence, type Metrics, type Sentences, type StageDefinition } from '../../runner/stage.js';
import { encodingSetting } from '../io/settings.js';
import { sharing } from '../versions.js';
import type { Evaluated } from './inspect.js';
import { labelChangesStage, labelsStage } from './label-definitions.js';
import { wordListInput, wordsSetting } from './pronoun-words.js';
import { statisticsOutput } from './settings.js';

const TRANSLATION_METRICS = ['bleu', 'chrf', 'chrf++', 'ter'] as const;

const hypothesis = { description: 'The translations, as plain text, one a line.', kind: 'file' } as const;
const references = {
  description: 'The reference translations, as plain text. Give a list of files for several references.',
  kind: 'file',
  list: true,
} as const;

const inspect = {
  evidence: async (job: Evaluated): Promise<Evidence> => (await import('./inspect.js')).evidenceOf(job),
  sentences: async (job: Evaluated): Promise<Sentences> => (await import('./inspect.js')).sentencesOf(job),
};

export const translationSettings = {
  metrics: {
    description: 'The metrics to compute.',
    type: 'array',
    items: { type: 'string', enum: TRANSLATION_METRICS },
    minItems: 1,
    uniqueItems: true,
    default: ['bleu', 'chrf', 'ter'],
  },
  lowercase: { description: 'Ignore letter case in BLEU and chrF. TER always does.', type: 'boolean', default: false },
  tokenizer: {
    description: 'How BLEU cuts text: 13a is the standard, intl knows all scripts, and zh is for Chinese.',
    type: 'string',
    enum: ['13a', 'intl', 'char', 'zh', 'none'],
    default: '13a',
  },
  smooth: {
    description: 'What BLEU does about an n-gram order that has no match.',
    type: 'string',
    enum: ['exp', 'floor', 'add-k', 'none'],
    default: 'exp',
  },
  smooth_value: {
    description: 'The floor (0.1 if left out), or the k of add-k (1).',
    type: 'number',
    exclusiveMinimum: 0,
  },
  encoding: encodingSetting,
} as const;

function checkSmoothing(settings: { smooth: string; smooth_value: number | undefined }): string[] {
  const unused = settings.smooth_value !== undefined && !['floor', 'add-k'].includes(settings.smooth);
  return unused ? ['`smooth_value` needs `smooth: floor` or `smooth: add-k`.'] : [];
}

export const translationStage = defineStage({
  name: 'eval/translation',
  version: 1,
  shared: sharing('lines', 'metrics'),
  description: 'Scores translations with BLEU, chrF, chrF++ and TER. The numbers equal those of sacreBLEU.',
  inputs: { hypothesis, reference: references },
  settings: translationSettings,
  outputs: {
    statistics: statisticsOutput,
    sentences: { description: 'The scores of each line on its own.', kind: 'file', fileName: 'sentences.csv' },
  },
  metrics: {
    bleu: 'BLEU, from 0 to 100.',
    chrf: 'chrF, from 0 to 100.',
    'chrf++': 'chrF with word unigrams and bigrams.',
    ter: 'Edits per hundred reference words; lower is better.',
    signatures: 'How each metric was computed. Quote it beside the score.',
    bleu_details: 'The n-gram precisions, the brevity penalty and the two lengths.',
  },
  scores: TRANSLATION_METRICS,
  better: { bleu: 'higher', chrf: 'higher', 'chrf++': 'higher', ter: 'lower' },
  inspect,
  parallel: true,
  check: checkSmoothing,
  run: async (job): Promise<Metrics> => (await import('./translation.js')).scoreTranslation(job),
});

export const pronounsStage = defineStage({
  name: 'eval/pronouns',
  version: 1,
  shared: sharing('lines', 'metrics', 'pronouns'),
  description: 'Scores how well translations render pronouns, or any listed words or phrases, such as names or terms.',
  inputs: {
    hypothesis,
    reference: { description: 'The reference translations, as plain text.', kind: 'file' },
    word_list: wordListInput,
  },
  settings: {
    words: wordsSetting,
    average: {
      description: 'macro gives each word the same weight, and micro each occurrence.',
      type: 'string',
      enum: ['macro', 'micro'],
      default: 'macro',
    },
    encoding: encodingSetting,
  },
  outputs: {
    statistics: statisticsOutput,
    by_word: { description: 'The counts and scores of each word that occurs.', kind: 'file', fileName: 'words.csv' },
  },
  metrics: {
    precision: 'The share of listed words in the translations that their references have too, from 0 to 100.',
    recall: 'The share of listed words in the references that their translations have too.',
    f1: 'Their harmonic mean. The macro average takes it word by word, and then averages.',
    averages: 'All three scores under both averages.',
    signatures: 'How each metric was computed.',
  },
  scores: ['precision', 'recall', 'f1'],
  better: { precision: 'higher', recall: 'higher', f1: 'higher' },
  inspect,
  run: async (job): Promise<Metrics> => (await import('./pronouns.js')).scorePronouns(job),
});

export const alignmentStage = defineStage({
  name: 'eval/alignment',
  version: 1,
  shared: sharing('lines'),
  description: 'Scores word alignments against a gold standard by alignment error rate.',
  inputs: {
    links: { description: 'The alignments to score: `i-j` pairs, from 0.', kind: 'file' },
    gold: {
      description: 'The gold alignments: `i-j` is a sure link, and `ipj` or `i?j` a possible one.',
      kind: 'file',
    },
  },
  settings: {
    gold_base: {
      description: 'The number of the first word in `gold`. It can be left out if a 0 occurs there.',
      type: 'integer',
      enum: [0, 1],
    },
    first_line: {
      description: 'Where the gold sentences start in `links`, if they were aligned as part of a larger corpus.',
      type: 'integer',
      minimum: 1,
    },
  },
  outputs: {},
  metrics: {
    aer: 'Alignment error rate, from 0 to 100; lower is better.',
    precision: 'The share of links that are sure or possible.',
    recall: 'The share of sure links that were found.',
  },
  scores: ['aer'],
  better: { aer: 'lower', precision: 'higher', recall: 'higher' },
  run: async (job): Promise<Metrics> => (await import('./alignment.js')).scoreAlignment(job),
});

export const testSettings = {
  test: {
    description: 'The paired test: bootstrap resampling, approximate randomization, or a t-test on sentence scores.',
    type: 'string',
    enum: ['bootstrap', 'randomization', 't-test'],
    default: 'bootstrap',
  },
  samples: {
    description: 'The number of resamples (1,000 if left out) or of randomization trials (10,000).',
    type: 'integer',
    minimum: 100,
    maximum: 1_000_000,
  },
  seed: { description: 'Seeds the resamples or trials.', type: 'integer', default: 1 },
} as const;

const testMetrics = {
  NAME: 'For each metric, such as bleu: the score of the system.',
  NAME_baseline: 'The score of the baseline.',
  NAME_difference: 'The system less the baseline.',
  NAME_p: 'The p-value of that difference, in either direction. It is 1 for identical systems.',
  NAME_margin: "Bootstrap only: half the width of the 95% confidence interval of the system's score.",
  signatures: 'How each metric and its test were computed.',
};
const testScores = [...TRANSLATION_METRICS, 'f1', 'accuracy'].flatMap((name) => [`${name}_difference`, `${name}_p`]);
const isUnaveraged = (metric: string): boolean => metric.endsWith('_p');
const uncompared = Object.fromEntries(testScores.map((name) => [name, 'neither' as const]));

export const significanceStage = defineStage({
  name: 'eval/significance',
  version: 1,
  shared: sharing('lines', 'metrics', 'random'),
  description: 'Tests whether two evaluations of the same test set differ by more than chance, in each shared metric.',
  inputs: {
    baseline: {
      description:
        'The `statistics` of the baseline, from eval/translation, eval/pronouns, eval/labels or eval/contrastive.',
      kind: 'file',
    },
    system: { description: 'The same for the system under test.', kind: 'file' },
  },
  settings: testSettings,
  outputs: {},
  metrics: testMetrics,
  scores: testScores,
  better: uncompared,
  isUnaveraged,
  run: async (job): Promise<Metrics> => (await import('./significance.js')).testSignificance(job),
});

export const compareStage = defineStage({
  name: 'eval/compare',
  version: 1,
  shared: sharing('lines', 'metrics', 'random'),
  description:
    "Scores two systems' translations and tests the difference: eval/translation and eval/significance in one.",
  inputs: {
    baseline: { description: "The baseline's translations, as plain text.", kind: 'file' },
    hypothesis,
    reference: references,
  },
  settings: { ...translationSettings, ...testSettings },
  outputs: {},
  metrics: testMetrics,
  scores: testScores,
  better: uncompared,
  isUnaveraged,
  parallel: true,
  check: checkSmoothing,
  run: async (job): Promise<Metrics> => (await import('./compare.js')).compareTranslations(job),
});

export const evalStages: readonly StageDefinition[] = [
  translationStage,
  pronounsStage,
  labelsStage,
  labelChangesStage,
  alignmentStage,
  significanceStage,
  compareStage,
];
