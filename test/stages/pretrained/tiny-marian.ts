/** The files of a small Marian model with random weights, made without Python. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PbfWriter } from 'pbf';
import { writeSafetensors } from '../../../stages/model/safetensors.js';
import { initialWeights, mapValues } from '../../../stages/model/weights.js';
import { scratch } from '../harness.js';

const WORDS = ['▁it', 'it', '▁It', '▁bene', '▁them', 'selves', '▁is', '▁die', '▁Die', '▁ist', '▁alt'];
const PIECES = [...WORDS, ...'▁abcdefghijklmnopqrstuvwxyzDEIJLST.,?\'"'];
export const WIDTH = 16;

function sentencePieceFile(): Uint8Array {
  const writer = new PbfWriter();
  for (const text of ['<unk>', ...PIECES]) {
    writer.writeMessage(
      1,
      (_, piece) => {
        piece.writeStringField(1, text);
        piece.writeFloatField(2, -3);
        if (text === '<unk>') piece.writeVarintField(3, 2);
      },
      undefined,
    );
  }
  return writer.finish();
}

function shapes(rows: number): Record<string, number[]> {
  const all = { 'model.shared.weight': [rows, WIDTH], final_logits_bias: [1, rows] };
  const add = (name, ...shape) => Object.assign(all, { [`${name}.weight`]: shape, [`${name}.bias`]: [shape[0]] });
  for (const [side, blocks] of Object.entries({ encoder: ['self_attn'], decoder: ['self_attn', 'encoder_attn'] })) {
    const layer = `model.${side}.layers.0`;
    for (const block of blocks) {
      for (const part of ['q', 'k', 'v', 'out']) add(`${layer}.${block}.${part}_proj`, WIDTH, WIDTH);
      add(`${layer}.${block}_layer_norm`, WIDTH);
    }
    add(`${layer}.fc1`, 12, WIDTH);
    add(`${layer}.fc2`, WIDTH, 12);
    add(`${layer}.final_layer_norm`, WIDTH);
  }
  return all;
}

/** `change` may alter any part before it is written. */
export async function marianFiles(change = (_parts) => {}, tags: string[] = []): Promise<Record<string, Uint8Array>> {
  const pieces = ['</s>', '<unk>', ...PIECES, ...tags, '<pad>'];
  const pad = pieces.length - 1;
  const sides = (key, value) => ({ [`encoder_${key}`]: value, [`decoder_${key}`]: value });
  const parts = {
    config: {
      model_type: 'marian',
      d_model: WIDTH,
      ...sides('layers', 1),
      ...sides('attention_heads', 2),
      ...sides('ffn_dim', 12),
      activation_function: 'swish',
      scale_embedding: true,
      max_position_embeddings: 32,
      vocab_size: pieces.length,
      pad_token_id: pad,
      decoder_start_token_id: pad,
      eos_token_id: 0,
    },
    tokenizer: { source_lang: 'deu', target_lang: 'en' },
    vocab: Object.fromEntries(pieces.map((piece, id) => [piece, id])),
    weights: initialWeights(
      mapValues(shapes(pieces.length), (shape, name) => ({
        shape,
        start: name.endsWith('norm.weight') ? { value: 1 } : { bound: 0.3 },
      })),
      1,
    ),
  };
  parts.weights['model.shared.weight'].data.fill(0, pad * WIDTH);
  change(parts);
  const path = join(scratch(), 'model.safetensors');
  await writeSafetensors(path, parts.weights);
  const json = (value) => Buffer.from(JSON.stringify(value));
  return {
    'config.json': json(parts.config),
    'tokenizer_config.json': json(parts.tokenizer),
    'vocab.json': json(parts.vocab),
    'source.spm': sentencePieceFile(),
    'target.spm': sentencePieceFile(),
    'model.safetensors': readFileSync(path),
  };
}
