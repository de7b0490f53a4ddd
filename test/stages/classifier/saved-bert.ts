/** A small BERT with random weights, in a folder laid out as the first checkpoints on the hub are. */
import { join } from 'node:path';
import { writeSafetensors } from '../../../stages/model/safetensors.js';
import { initialWeights, mapValues } from '../../../stages/model/weights.js';
import { scratch } from '../harness.js';

const PIECES = '[PAD] [UNK] [CLS] [SEP] [MASK] the lamp ##s is old . The'.split(' ');
const CONFIG = {
  model_type: 'bert',
  architectures: ['BertForSequenceClassification'],
  id2label: { 0: 'GOOD', 1: 'Bad' },
  vocab_size: PIECES.length,
  max_position_embeddings: 16,
  num_hidden_layers: 2,
  num_attention_heads: 2,
  hidden_size: 4,
  intermediate_size: 6,
};

const linear = (name, from, to) => ({ [`${name}.weight`]: [to, from], [`${name}.bias`]: [to] });
const norm = (name) => ({ [`${name}.LayerNorm.gamma`]: [4], [`${name}.LayerNorm.beta`]: [4] });
const layer = (name) => ({
  ...Object.assign({}, ...['query', 'key', 'value'].map((part) => linear(`${name}.attention.self.${part}`, 4, 4))),
  ...linear(`${name}.attention.output.dense`, 4, 4),
  ...norm(`${name}.attention.output`),
  ...linear(`${name}.intermediate.dense`, 4, 6),
  ...linear(`${name}.output.dense`, 6, 4),
  ...norm(`${name}.output`),
});
const SHAPES = {
  'bert.embeddings.word_embeddings.weight': [PIECES.length, 4],
  'bert.embeddings.position_embeddings.weight': [16, 4],
  'bert.embeddings.token_type_embeddings.weight': [2, 4],
  ...norm('bert.embeddings'),
  ...layer('bert.encoder.layer.0'),
  ...layer('bert.encoder.layer.1'),
  ...linear('bert.pooler.dense', 4, 4),
  ...linear('classifier', 4, 2),
};

export async function savedBert(config: object = {}, files: Record<string, string> = {}): Promise<string> {
  const folder = scratch({
    'config.json': JSON.stringify({ ...CONFIG, ...config }),
    'vocab.txt': `${PIECES.join('\n')}\n`,
    ...files,
  });
  const specs = mapValues(SHAPES, (shape) => ({ shape, start: { bound: 1 } }));
  await writeSafetensors(join(folder, 'model.safetensors'), initialWeights(specs, 1));
  return folder;
}
