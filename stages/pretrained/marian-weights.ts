/** Renames and reorders a Marian model's weights for our Transformer. */

import { rowsAt, transposed } from '../model/layout.js';
import { PAD, START } from '../model/vocabulary.js';
import { mapValues, type WeightSpec, type Weights } from '../model/weights.js';
import type { ModelFiles } from './files.js';
import { type MarianConfig, unsupported } from './marian-config.js';

type Weight = Weights[string];

/** The names under which the one embedding table may be stored. */
const TIED = ['shared.weight', 'encoder.embed_tokens.weight', 'decoder.embed_tokens.weight', 'lm_head.weight'];
const POSITIONS = ['encoder.embed_positions.weight', 'decoder.embed_positions.weight'];
const BIAS = 'final_logits_bias';
const ATTENTION: Readonly<Record<string, string>> = { query: 'q', key: 'k', value: 'v', out: 'out' };
const FEED_FORWARD: Readonly<Record<string, string>> = { in: 'fc1', out: 'fc2', norm: 'final_layer_norm' };

/**
 * The bias of the tokens that Marian itself cannot write, so that they are never drawn or the best. It is no greater,
 * because label smoothing adds the mean of all logits to the loss.
 */
const UNWRITABLE = -100;

/** `decoder.0.cross.query.bias` -> `decoder.layers.0.encoder_attn.q_proj.bias` */
function marianName(name: string): string {
  const [side, layer, block, part, kind] = name.split('.');
  const attention = block === 'self' ? 'self_attn' : 'encoder_attn';
  const inAttention = part === 'norm' ? `${attention}_layer_norm` : `${attention}.${ATTENTION[part]}_proj`;
  return `${side}.layers.${layer}.${block === 'feed' ? FEED_FORWARD[part] : inAttention}.${kind}`;
}

function bytesOf({ data }: Weight): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
}

function isFinite32(data: Float32Array): boolean {
  let sum = 0;
  for (let i = 0; i < data.length; i++) sum += data[i];
  return Number.isFinite(sum);
}

/** Whether these are the positions that we compute, as nearly as bfloat16 could hold them. */
function isSinusoidal({ shape: [, width], data }: Weight): boolean {
  return data.every((value, i) => {
    const [position, column] = [Math.floor(i / width), i % width];
    const angle = position * 10000 ** ((-2 * (column % (width / 2))) / width);
    return Math.abs(value - (column < width / 2 ? Math.sin(angle) : Math.cos(angle))) < 0.01;
  });
}

/** `unused` names the file's tensors that have no place in the model. */
export async function readMarianWeights(
  files: ModelFiles,
  { rows, shape: { width } }: MarianConfig,
  oldIds: readonly number[],
  specs: Readonly<Record<string, WeightSpec>>,
): Promise<{ weights: Weights; unused: string[] }> {
  const stored = new Map(
    Object.entries(await files.weights()).map(([name, each]) => [name.replace(/^model\./, ''), each]),
  );
  /** Lets go of each tensor as it is converted, which keeps the memory near one copy of the model. */
  const take = (name: string, shape: readonly number[]): Weight => {
    const weight = stored.get(name);
    const [found, wanted] = [weight?.shape.join(' x ') ?? 'absent', shape.join(' x ')];
    if (!weight || found !== wanted)
      throw unsupported(files, `${name} is ${found}, but config.json makes it ${wanted}`);
    if (!isFinite32(weight.data)) throw unsupported(files, `${name} holds a number that is not finite`);
    stored.delete(name);
    return weight;
  };

  for (const name of POSITIONS) {
    const length = stored.get(name)?.shape[0];
    if (length && !isSinusoidal(take(name, [length, width]))) throw unsupported(files, `${name} is not sinusoidal`);
  }
  const embedding = (): Float32Array => {
    const [first = TIED[0], ...copies] = TIED.filter((name) => stored.has(name));
    const table = take(first, [rows, width]);
    const other = copies.find((name) => !bytesOf(take(name, [rows, width])).equals(bytesOf(table)));
    if (other) throw unsupported(files, `${other} differs from ${first}, and there must be one embedding table`);
    return rowsAt(table.data, width, oldIds);
  };
  const bias = (): Float32Array => {
    const data = rowsAt(stored.has(BIAS) ? take(BIAS, [1, rows]).data : new Float32Array(rows), 1, oldIds);
    data[PAD] = data[START] = UNWRITABLE;
    return data;
  };
  const weights = mapValues(specs, ({ shape }, name) => {
    if (name === 'embedding') return { shape, data: embedding() };
    if (name === 'output.bias') return { shape, data: bias() };
    const weight = take(marianName(name), shape.toReversed());
    return shape.length === 2 ? transposed(weight) : weight;
  });
  return { weights, unused: [...stored.keys()] };
}
