/** JoeyNMT, set up to train the benchmark's model on the benchmark's files. */
import { readdirSync, writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { peerProgram } from '../compare/peers.js';
import { TOOLKITS } from '../peers/toolkits.js';
import type { Bench, Command } from './timing.js';

/** What both toolkits train, under our names. */
export const RECIPE = {
  layers: 3,
  width: 256,
  heads: 4,
  feed_forward: 1024,
  dropout: 0.1,
  label_smoothing: 0.1,
  batch_tokens: 1500,
  learning_rate: 0.001,
  warmup: 300,
  decay: 'inverse-sqrt',
} as const;

function configuration(bench: Bench, source: string, testing: object): object {
  const side = (lang: string): object => ({
    lang,
    level: 'bpe',
    lowercase: true,
    max_length: 200,
    voc_file: bench.path('pieces'),
    tokenizer_type: 'subword-nmt',
    tokenizer_cfg: { codes: bench.path('bpe/codes'), pretokenizer: 'moses' },
  });
  const stack = {
    type: 'transformer',
    num_layers: RECIPE.layers,
    num_heads: RECIPE.heads,
    hidden_size: RECIPE.width,
    ff_size: RECIPE.feed_forward,
    dropout: RECIPE.dropout,
    layer_norm: 'pre',
    embeddings: { embedding_dim: RECIPE.width, scale: true, dropout: RECIPE.dropout },
  };
  return {
    name: 'bench',
    joeynmt_version: '2.3.0',
    model_dir: bench.path('joeynmt'),
    use_cuda: false,
    data: { train: bench.path('train'), dev: bench.path('few'), src: side(source), trg: side('en') },
    testing: { batch_size: 1500, batch_type: 'token', eval_metrics: ['bleu'], ...testing },
    training: {
      epochs: 1,
      batch_size: RECIPE.batch_tokens,
      batch_type: 'token',
      normalization: 'tokens',
      adam_betas: [0.9, 0.98],
      optimizer: 'adam',
      scheduling: 'warmupinversesquareroot',
      learning_rate: RECIPE.learning_rate,
      learning_rate_warmup: RECIPE.warmup,
      learning_rate_min: 1e-8,
      label_smoothing: RECIPE.label_smoothing,
      clip_grad_norm: 1,
      validation_freq: 1e9,
      overwrite: true,
    },
    model: {
      tied_embeddings: true,
      tied_softmax: true,
      initializer: 'xavier_uniform',
      embed_initializer: 'xavier_uniform',
      encoder: stack,
      decoder: stack,
    },
  };
}

async function command(bench: Bench, mode: string, settings: object): Promise<Command> {
  // PyYAML reads YAML 1.1, in which 1e-8 is text.
  writeFileSync(bench.path(`${mode}.yaml`), stringify(settings, { version: '1.1' }).replace('1e-8', '1.0e-8'));
  // Its checkpoints hold more than weights, which PyTorch refuses by default since 2.6.
  return [
    'env',
    'TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1',
    await peerProgram('python', TOOLKITS),
    '-m',
    'joeynmt',
    mode,
    `${mode}.yaml`,
  ];
}

/** One epoch on `train.*`. */
export async function joeyTraining(bench: Bench, source: string): Promise<Command> {
  return [...(await command(bench, 'train', configuration(bench, source, {}))), '--skip-test'];
}

export async function joeyTranslation(
  bench: Bench,
  source: string,
  beam: number,
  text: string,
  output: string,
): Promise<Command> {
  const checkpoint = readdirSync(bench.path('joeynmt')).find((name) => /^\d+\.ckpt$/.test(name));
  const testing = { beam_size: beam, beam_alpha: 1, load_model: bench.path(`joeynmt/${checkpoint}`) };
  const translate = await command(bench, 'translate', configuration(bench, source, testing));
  return ['sh', '-c', 'in=$1 out=$2; shift 2; exec "$@" < "$in" > "$out"', 'sh', text, output, ...translate];
}
