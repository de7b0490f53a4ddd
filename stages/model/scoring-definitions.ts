import { defineStage, type Evidence, type Metrics } from '../../runner/stage.js';
import { statisticsOutput } from '../eval/settings.js';
import { sharing } from '../versions.js';
import { precisionSetting } from './settings.js';

const SCORING_CODE = ['lines', 'corpus', 'tokenizer', 'bpe', 'networks'] as const;
const model = { description: 'A trained or imported model.', kind: 'folder' } as const;

export const scoreStage = defineStage({
  name: 'model/score',
  version: 1,
  shared: sharing(...SCORING_CODE),
  description: "Gives the log-probability of each pair's target under a model.",
  inputs: { model, corpus: { description: 'The pairs to score.', kind: 'folder' } },
  settings: { precision: precisionSetting },
  outputs: {
    scores: { description: 'A natural logarithm for each pair, summed over its pieces and its end.', kind: 'file' },
  },
  metrics: { pairs: 'Pairs scored.', perplexity: 'The perplexity of all targets, per piece.' },
  better: { perplexity: 'lower' },
  parallel: true,
  engine: true,
  run: async (job): Promise<Metrics> => (await import('./score.js')).score(job),
});

export const contrastiveStage = defineStage({
  name: 'eval/contrastive',
  version: 1,
  shared: sharing(...SCORING_CODE, 'metrics'),
  description: 'Scores how often a model prefers the reference to wrong variants of it, such as with another pronoun.',
  inputs: {
    model,
    corpus: { description: 'The sources and their right translations.', kind: 'folder' },
    contrastive: {
      description: 'A wrong translation for each pair, one a line. With several files, a line may be empty in some.',
      kind: 'file',
      list: true,
    },
  },
  settings: { precision: precisionSetting },
  outputs: {
    statistics: statisticsOutput,
    margins: {
      description: "For each example, the reference's log-probability less that of its likeliest variant.",
      kind: 'file',
      fileName: 'margins.csv',
    },
  },
  metrics: {
    accuracy: 'The share of examples whose reference is likelier than all its variants, from 0 to 100.',
    examples: 'Their number.',
    ties: 'Examples whose reference the model cannot tell from a variant. They count as wrong.',
    signatures: 'How the metric was computed.',
  },
  scores: ['accuracy'],
  better: { accuracy: 'higher' },
  inspect: { evidence: async (job): Promise<Evidence> => (await import('../eval/inspect.js')).evidenceOf(job) },
  parallel: true,
  engine: true,
  run: async (job): Promise<Metrics> => (await import('./contrastive.js')).contrast(job),
});
