/** Settings that several model stages share. Light, so that definitions may import it. */

export const precisionSetting = {
  description:
    'With `mixed`, matrix products are in bfloat16 where the processor has it; weights and loss stay float32.',
  enum: ['mixed', 'float32'],
  default: 'mixed',
} as const;

interface ScheduleDefaults {
  readonly epochs: number;
  readonly learning_rate: number;
  readonly warmup: number;
}

/** Training from nothing and fine-tuning differ only in these defaults. */
export function trainingSettings(defaults: ScheduleDefaults) {
  const count = { type: 'integer', minimum: 1 } as const;
  const share = { type: 'number', minimum: 0, exclusiveMaximum: 1 } as const;
  return {
    epochs: { description: 'Passes over the corpus.', ...count, default: defaults.epochs },
    max_steps: { description: 'Ends training after this many steps, if the epochs have not.', ...count },
    batch_tokens: {
      description: "The most pieces on a batch's longer side, padding included.",
      ...count,
      maximum: 1_000_000,
      default: 2000,
    },
    batch_size: { description: 'The most pairs in a batch. Default: as many as `batch_tokens` allows.', ...count },
    accumulate: {
      description: 'Batches whose gradients make one step: a larger batch in the same memory.',
      ...count,
      default: 1,
    },
    learning_rate: {
      description: "Adam's learning rate at the end of the warm-up.",
      type: 'number',
      exclusiveMinimum: 0,
      default: defaults.learning_rate,
    },
    warmup: {
      description: 'Steps over which the rate rises from zero. At most a third of the steps are spent so.',
      type: 'integer',
      minimum: 0,
      default: defaults.warmup,
    },
    decay: {
      description: 'How the rate falls after the warm-up: to zero at the last step, as 1 / sqrt(step), or not at all.',
      enum: ['linear', 'inverse-sqrt', 'none'],
      default: 'linear',
    },
    adam_beta1: { description: "The decay of Adam's first moment.", ...share, default: 0.9 },
    adam_beta2: { description: "The decay of Adam's second moment.", ...share, default: 0.98 },
    clip_norm: {
      description: "The gradient's greatest norm; 0 for no clipping.",
      type: 'number',
      minimum: 0,
      default: 1,
    },
    label_smoothing: { description: 'The probability spread over the whole vocabulary.', ...share, default: 0.1 },
    dropout: {
      description:
        "The share dropped: of a Transformer's embeddings and block outputs, or an RNN's attentional vectors.",
      ...share,
      default: 0.1,
    },
    select_by: {
      description: 'Which weights to keep: the best on `dev` by greedy BLEU or by perplexity. With no `dev`, the last.',
      enum: ['bleu', 'perplexity', 'last'],
      default: 'bleu',
    },
    validate_every: { description: 'Steps between scorings on `dev`. Default: once an epoch.', ...count },
    patience: { description: 'Stops after this many scorings in a row that are not the best so far.', ...count },
    average: {
      description: 'Each scoring takes the mean of the weights at this many last scorings.',
      ...count,
      maximum: 100,
      default: 1,
    },
    seed: { description: 'Decides the first weights, the order of batches and dropout.', type: 'integer', default: 1 },
    precision: precisionSetting,
  } as const;
}

export function checkPatience(
  settings: { patience?: number; select_by?: string },
  inputs: readonly string[],
): string[] {
  if (!settings.patience) return [];
  if (!inputs.includes('dev')) return ['patience needs a dev input, by which the weights are chosen.'];
  return settings.select_by === 'last' ? ['patience has no effect with `select_by: last`.'] : [];
}
