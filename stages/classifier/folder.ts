/** A classifier is a folder: config.json, model.safetensors and vocabulary.json. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import { readSafetensors, writeSafetensors } from '../model/safetensors.js';
import { checkShapes, readJson } from '../model/stored.js';
import { countWeights, type Weights } from '../model/weights.js';
import { type BertShape, encoderWeights, fillerWeights, labelWeights, poolerWeights, type Specs } from './bert.js';
import { SPECIAL_PIECES, type TextSettings, WordPiece } from './wordpiece.js';

const FORMAT = 1;

interface Config {
  readonly graftline_classifier: number;
  readonly shape: BertShape;
  readonly text: TextSettings;
  readonly labels: readonly string[];
}

export interface Classifier {
  readonly shape: BertShape;
  readonly text: WordPiece;
  /** None, until it has learnt them. */
  readonly labels: readonly string[];
  /** The encoder's, and those of the heads that have been trained. */
  readonly weights: Weights;
}

/** The weights that a classifier must have, given the heads that it `has` a part of. */
export function specsOf(shape: BertShape, labels: readonly string[], has: (weight: string) => boolean): Specs {
  return {
    ...encoderWeights(shape),
    ...((labels.length > 0 || has('pooler.weight')) && poolerWeights(shape)),
    ...(labels.length > 0 && labelWeights(shape, labels.length)),
    ...(has('filler.bias') && fillerWeights(shape)),
  };
}

export function checkPieces(pieces: readonly string[], { vocabulary }: BertShape, path: string): void {
  const absent = SPECIAL_PIECES.find((piece) => !pieces.includes(piece));
  if (absent) throw new InputError(`${path} lacks the piece ${absent}, which every BERT has.`);
  if (pieces.length > vocabulary) {
    throw new InputError(`${path} has ${pieces.length} pieces, but config.json has room for ${vocabulary}.`);
  }
}

/** Gives the metrics of a stage that makes a classifier. */
export async function writeClassifier(
  folder: string,
  { shape, text, labels, weights }: Classifier,
): Promise<{ vocabulary: number; parameters: number }> {
  const config: Config = { graftline_classifier: FORMAT, shape, text: text.settings, labels };
  await writeFile(join(folder, 'config.json'), `${JSON.stringify(config, null, 2)}\n`);
  await writeFile(join(folder, 'vocabulary.json'), `${JSON.stringify(text.pieces, null, 1)}\n`);
  await writeSafetensors(join(folder, 'model.safetensors'), weights);
  return { vocabulary: text.pieces.length, parameters: countWeights(weights) };
}

export async function readClassifier(folder: string): Promise<Classifier> {
  const {
    graftline_classifier: format,
    shape,
    text,
    labels,
  } = await readJson<Config>(folder, 'config.json', 'classifier');
  if (format === undefined) {
    throw new InputError(`${folder} is not a classifier that Graftline wrote. classifier/import makes one of a BERT.`);
  }
  if (format > FORMAT) {
    throw new InputError(`${folder} is a classifier of format ${format}, which needs a newer Graftline.`);
  }
  const pieces = await readJson<string[]>(folder, 'vocabulary.json', 'classifier');
  checkPieces(pieces, shape, join(folder, 'vocabulary.json'));
  const path = join(folder, 'model.safetensors');
  const { weights } = await readSafetensors(path);
  checkShapes(
    weights,
    specsOf(shape, labels, (name) => name in weights),
    path,
  );
  return { shape, text: new WordPiece(text, pieces), labels, weights };
}
