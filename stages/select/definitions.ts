import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';

/** A metric with one of these words in its name is best where it is lowest. */
export const LOWER_WORDS =
  'loss error errors perplexity ppl nll entropy ter wer cer aer mse rmse mae lost missed'.split(' ');

export const selectBest = defineStage({
  name: 'select/best',
  version: 2,
  description:
    'Picks the candidate whose metric is best, by the mean over replicates. Score the candidates on dev data, and test only the one that is picked.',
  inputs: {
    metrics: {
      description:
        'The metrics of every candidate, such as `$dev.metrics@lr=*`. Replicates are gathered by themselves.',
      kind: 'folder',
      gathered: true,
      withReplicates: true,
    },
    candidates: { description: 'What to pick from, such as `$train.model@lr=*`.', kind: 'folder', gathered: true },
  },
  settings: {
    metric: { description: 'The name of the metric to compare.', type: 'string', required: true },
    prefer: {
      description: `Which end is best. With \`auto\` it is the highest, unless the name has one of the words ${LOWER_WORDS.join(', ')}.`,
      enum: ['auto', 'highest', 'lowest'],
      default: 'auto',
    },
    replicates: {
      description: "The axes to average over. In a pipeline, the default is the file's `replicates`.",
      type: 'array',
      items: { type: 'string' },
      fromReplicates: true,
    },
  },
  outputs: { best: { description: 'The best candidate.', kind: 'any' } },
  metrics: {
    score: "The best candidate's mean.",
    chosen: 'Its values on the gathered axes, such as `lr=0.001`.',
    means: "Every candidate's mean.",
  },
  run: async (job): Promise<Metrics> => (await import('./best.js')).pickBest(job),
});

export const selectStages: readonly StageDefinition[] = [selectBest];
