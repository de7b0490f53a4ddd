/** The settings of both kinds of training. Light, so that definitions may import it. */
import { trainingSettings } from '../model/settings.js';

/** Those of a translation model, with BERT's defaults. */
export function learningSettings(learning_rate: number) {
  const {
    label_smoothing: _smoothing,
    select_by: _choice,
    ...all
  } = trainingSettings({ epochs: 3, learning_rate, warmup: 100 });
  return {
    ...all,
    batch_tokens: { ...all.batch_tokens, description: 'The most pieces in a batch, padding included.', default: 4096 },
    batch_size: { ...all.batch_size, description: 'The most sentences in a batch.', default: 32 },
    adam_beta2: { ...all.adam_beta2, default: 0.999 },
    dropout: { ...all.dropout, description: "The share dropped of embeddings, block outputs and the pooler's output." },
    seed: { ...all.seed, description: "Decides a new head's weights, the order of batches, the gaps and dropout." },
  } as const;
}
