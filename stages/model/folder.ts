/** A model is a folder: config.json, model.safetensors, vocabulary.json, and bpe.codes or two .spm files. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { readCodes } from '../text/codes.js';
import type { Network } from './network.js';
import { Rnn, type RnnShape } from './rnn.js';
import { readSafetensors, writeSafetensors } from './safetensors.js';
import { SentencePieceText } from './sentencepiece-text.js';
import { checkShapes, readJson } from './stored.js';
import { BpeText, type TextProcessor, type TextSettings } from './text.js';
import { Transformer, type TransformerShape } from './transformer.js';
import { Vocabulary } from './vocabulary.js';
import type { Weights } from './weights.js';

/** Format 2 adds context, and what imported models need. A model is written in the lowest format that holds it. */
const FORMAT = 2;

export type Architecture =
  ({ readonly name: 'transformer' } & TransformerShape) | ({ readonly name: 'rnn' } & RnnShape);

interface Config {
  readonly graftline_model: number;
  readonly architecture: Architecture;
  readonly text: TextSettings;
}

export interface Model {
  readonly architecture: Architecture;
  readonly text: TextProcessor;
  readonly vocabulary: Vocabulary;
  readonly weights: Weights;
}

export function networkOf(architecture: Architecture): Network {
  return architecture.name === 'rnn' ? new Rnn(architecture) : new Transformer(architecture);
}

export async function writeModel(folder: string, { architecture, text, vocabulary, weights }: Model): Promise<void> {
  const { context, subwords } = text.settings;
  const config: Config = { graftline_model: context || subwords ? 2 : 1, architecture, text: text.settings };
  await writeFile(join(folder, 'config.json'), `${JSON.stringify(config, null, 2)}\n`);
  await writeFile(join(folder, 'vocabulary.json'), `${JSON.stringify(vocabulary.pieces, null, 1)}\n`);
  await text.write(folder);
  await writeSafetensors(join(folder, 'model.safetensors'), weights);
}

export async function readModel(folder: string): Promise<Model> {
  const { graftline_model: format, architecture, text } = await readJson<Config>(folder, 'config.json');
  if (format === undefined) throw new InputError(`${folder} is not a model that Graftline wrote.`);
  if (format > FORMAT) throw new InputError(`${folder} is a model of format ${format}, which needs a newer Graftline.`);
  const vocabulary = new Vocabulary(await readJson<string[]>(folder, 'vocabulary.json'));
  if (vocabulary.pieces.length !== architecture.vocabulary) {
    const counts = `${vocabulary.pieces.length} different pieces, but config.json says ${architecture.vocabulary}`;
    throw new InputError(`${join(folder, 'vocabulary.json')} has ${counts}.`);
  }
  const path = join(folder, 'model.safetensors');
  const { weights } = await readSafetensors(path);
  checkShapes(weights, networkOf(architecture).weights, path);
  const processor = text.subwords
    ? await SentencePieceText.read(text, vocabulary, (name) => join(folder, name))
    : new BpeText(text, await readCodes(join(folder, 'bpe.codes')), vocabulary);
  return { architecture, text: processor, vocabulary, weights };
}
