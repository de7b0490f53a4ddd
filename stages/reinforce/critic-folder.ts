/** A critic is a folder with one safetensors file, whose metadata says which models it can serve. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import type { Model } from '../model/folder.js';
import { readSafetensors, writeSafetensors } from '../model/safetensors.js';
import type { Weights } from '../model/weights.js';

const FORMAT = 1;
const FILE = 'critic.safetensors';

/** Equal for a model and all that are fine-tuned from it. */
function familyOf({ architecture, vocabulary }: Model): string {
  return createHash('sha256')
    .update(JSON.stringify([architecture, vocabulary.pieces]))
    .digest('hex');
}

export async function writeCritic(folder: string, weights: Weights, model: Model): Promise<void> {
  await writeSafetensors(join(folder, FILE), weights, { graftline_critic: String(FORMAT), family: familyOf(model) });
}

export async function readCritic(folder: string, model: Model): Promise<Weights> {
  const saved = existsSync(join(folder, FILE)) ? await readSafetensors(join(folder, FILE)) : undefined;
  const format = saved?.metadata.graftline_critic;
  if (!saved || !format) throw new InputError(`${folder} is not a critic. model/warm-critic makes one.`);
  if (Number(format) > FORMAT)
    throw new InputError(`${folder} is a critic of format ${format}, which needs a newer Graftline.`);
  if (saved.metadata.family !== familyOf(model)) {
    throw new InputError(`${folder} was warmed up for a model of another architecture or vocabulary.`);
  }
  return saved.weights;
}
