/** A model is a folder: config.json, model.safetensors, vocabulary.json and bpe.codes. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { readCodes, writeCodes } from '../text/codes.js';
import type { Network } from './network.js';
import { Rnn, type RnnShape } from './rnn.js';
import { readSafetensors, writeSafetensors } from './safetensors.js';
import { TextProcessor, type TextSettings } from './text.js';
import { Transformer, type TransformerShape } from './transformer.js';
import { Vocabulary } from './vocabulary.js';
import type { Weights } from './weights.js';

/** Format 2 adds context. A model is written in the lowest format that holds it. */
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
  const config: Config = { graftline_model: text.settings.context ? 2 : 1, architecture, text: text.settings };
  await writeFile(join(folder, 'config.json'), `${JSON.stringify(config, null, 2)}\n`);
  await writeFile(join(folder, 'vocabulary.json'), `${JSON.stringify(vocabulary.pieces, null, 1)}\n`);
  await writeCodes(join(folder, 'bpe.codes'), text.codes);
  await writeSafetensors(join(folder, 'model.safetensors'), weights);
}

async function readJson<T>(folder: string, name: string): Promise<T> {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(join(folder, name))));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`${folder} is not a model: ${name} ${missing ? 'is missing' : `is not JSON (${error})`}.`);
  }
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
  const specs = networkOf(architecture).weights;
  for (const name of Object.keys({ ...specs, ...weights })) {
    const [found, wanted] = [weights[name], specs[name]].map((weight) => weight?.shape.join(' x ') ?? 'absent');
    if (found !== wanted) throw new InputError(`${path}: ${name} is ${found}, but config.json makes it ${wanted}.`);
  }
  const codes = await readCodes(join(folder, 'bpe.codes'));
  return { architecture, text: new TextProcessor(text, codes, vocabulary), vocabulary, weights };
}
