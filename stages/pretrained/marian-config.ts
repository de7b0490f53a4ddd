/** What a Marian model's config.json says, in the terms of our Transformer. */
import { InputError } from '../../runner/stage.js';
import type { Activation } from '../model/layers.js';
import type { TransformerShape } from '../model/transformer.js';
import { PAD, START } from '../model/vocabulary.js';
import type { ModelFiles } from './files.js';

export interface MarianConfig {
  readonly shape: Omit<TransformerShape, 'vocabulary'>;
  /** The rows of its embedding table. */
  readonly rows: number;
  readonly positions: number;
  readonly ids: Readonly<Record<'pad' | 'start' | 'end', number>>;
}

const ACTIVATIONS = new Map<unknown, Activation>([
  ['relu', 'relu'],
  ['gelu', 'gelu'],
  ['swish', 'swish'],
  ['silu', 'swish'],
]);

/** What transformers takes for the keys that its older versions left out. */
const DEFAULTS = {
  activation_function: 'gelu',
  scale_embedding: false,
  max_position_embeddings: 1024,
  eos_token_id: 0,
};

/** The only value that each switch may have, if it is there. */
const SWITCHES = {
  scale_embedding: true,
  share_encoder_decoder_embeddings: true,
  tie_word_embeddings: true,
  static_position_embeddings: true,
  normalize_before: false,
  normalize_embedding: false,
  add_final_layer_norm: false,
};

export function unsupported(files: ModelFiles, what: string): InputError {
  return new InputError(`${files.title} cannot be imported: ${what}.`);
}

export async function readMarianConfig(files: ModelFiles): Promise<MarianConfig> {
  const config: Record<string, unknown> = { ...DEFAULTS, ...(await files.json('config.json')) };
  const refusal = (key: string, wanted: string): InputError =>
    unsupported(files, `config.json has ${key} ${JSON.stringify(config[key]) ?? 'left out'}, but it must be ${wanted}`);
  if (config.graftline_model) throw unsupported(files, 'it is a Graftline model already, which stages take as it is');
  if (config.model_type !== 'marian') throw refusal('model_type', '"marian", as in the OPUS-MT models');
  for (const [key, value] of Object.entries(SWITCHES))
    if ((config[key] ?? value) !== value) throw refusal(key, `${value} for Graftline's Transformer`);

  const whole = (key: string, least: number, most: number): number => {
    const value = config[key] as number;
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw refusal(key, `a whole number from ${least} to ${most}`);
  };
  const onBothSides = (key: string): number => {
    const value = whole(`encoder_${key}`, 1, 2 ** 16);
    if (config[`decoder_${key}`] !== value) throw refusal(`decoder_${key}`, `${value}, as in the encoder`);
    return value;
  };
  const [width, heads] = [whole('d_model', 2, 2 ** 16), onBothSides('attention_heads')];
  if (width % 2 || width % heads) throw refusal('d_model', `even, and a multiple of the ${heads} heads`);
  const activation = ACTIVATIONS.get(config.activation_function);
  if (!activation) throw refusal('activation_function', `one of ${[...ACTIVATIONS.keys()].join(', ')}`);
  const rows = whole('vocab_size', 3, 2 ** 22);
  const [pad, start, end] = ['pad', 'decoder_start', 'eos'].map((name) => whole(`${name}_token_id`, 0, rows - 1));
  return {
    shape: {
      layers: whole('encoder_layers', 1, 100),
      width,
      heads,
      feed_forward: onBothSides('ffn_dim'),
      norm: 'post',
      decoder_layers: whole('decoder_layers', 1, 100),
      activation,
      output_bias: true,
      fixed_ids: [PAD, START],
    },
    rows,
    positions: whole('max_position_embeddings', 4, 2 ** 16),
    ids: { pad, start, end },
  };
}
