import { defineStage, type Evidence, type Matrix, type Metrics, type Sentences } from '../../runner/stage.js';
import { encodingSetting } from '../io/settings.js';
import { sharing } from '../versions.js';
import { statisticsOutput } from './settings.js';

export const labelsStage = defineStage({
  name: 'eval/labels',
  version: 1,
  shared: sharing('lines', 'corpus', 'metrics'),
  description: 'Scores predicted labels, such as the sentiment of translations, by F1, with a confusion matrix.',
  inputs: {
    hypothesis: { description: 'The predicted labels, one a line. An empty line counts as wrong.', kind: 'file' },
    reference: { description: 'The gold labels, such as the `labels` of a corpus.', kind: 'file' },
  },
  settings: {
    average: {
      description: 'Which average `f1`, `precision` and `recall` are.',
      type: 'string',
      enum: ['macro', 'weighted', 'micro'],
      default: 'macro',
    },
    encoding: encodingSetting,
  },
  outputs: {
    statistics: statisticsOutput,
    by_label: { description: 'The counts and scores of each gold label.', kind: 'file', fileName: 'labels.csv' },
  },
  metrics: {
    f1: 'F1 under the chosen average, from 0 to 100.',
    precision: 'Precision under it.',
    recall: 'Recall under it.',
    f1_macro: "The mean of the labels' F1s.",
    f1_weighted: 'The same, with each label weighted by its number of gold sentences.',
    f1_micro: 'The share of sentences that have the right label: accuracy.',
    by_label: 'Precision, recall and F1 of each gold label.',
    confusion: 'The number of sentences for each gold and each predicted label.',
    signatures: 'How each metric was computed.',
  },
  scores: ['f1'],
  better: {
    f1: 'higher',
    precision: 'higher',
    recall: 'higher',
    f1_macro: 'higher',
    f1_weighted: 'higher',
    f1_micro: 'higher',
  },
  inspect: {
    evidence: async (job): Promise<Evidence> => (await import('./inspect.js')).evidenceOf(job),
    sentences: async (job): Promise<Sentences> => (await import('./inspect-labels.js')).labelledSentences(job),
    matrices: async (job): Promise<Matrix[]> => [job.metrics.confusion as unknown as Matrix],
  },
  run: async (job): Promise<Metrics> => (await import('./labels.js')).scoreLabels(job),
});

export const labelChangesStage = defineStage({
  name: 'eval/label-changes',
  version: 1,
  shared: sharing('lines', 'corpus'),
  description:
    'Lists the sentences whose label, such as their sentiment, a system loses or recovers against a baseline.',
  inputs: {
    corpus: { description: 'The test set, with its gold labels.', kind: 'folder' },
    baseline: { description: "The baseline's translations.", kind: 'file' },
    baseline_labels: { description: 'The labels predicted for them.', kind: 'file' },
    hypothesis: { description: "The system's translations.", kind: 'file' },
    hypothesis_labels: { description: 'The labels predicted for them.', kind: 'file' },
  },
  settings: {},
  outputs: {
    changes: {
      description: 'The recovered, lost and missed sentences, in that order, with their labels and translations.',
      kind: 'file',
      fileName: 'changes.csv',
    },
  },
  metrics: {
    recovered: "Sentences that have their gold label in the system's translation only.",
    lost: "Those that have it in the baseline's only.",
    missed: 'Those that have it in neither.',
    kept: 'Those that have it in both.',
  },
  scores: ['recovered', 'lost'],
  better: { recovered: 'higher', lost: 'lower', missed: 'lower', kept: 'higher' },
  run: async (job): Promise<Metrics> => (await import('./label-changes.js')).listChanges(job),
});
