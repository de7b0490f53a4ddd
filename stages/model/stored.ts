/** What the readers of a model's folder and of a classifier's share. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../runner/stage.js';
import type { WeightSpec, Weights } from './weights.js';

export async function readJson<T>(folder: string, name: string, kind: 'model' | 'classifier' = 'model'): Promise<T> {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(join(folder, name))));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`${folder} is not a ${kind}: ${name} ${missing ? 'is missing' : `is not JSON (${error})`}.`);
  }
}

export function checkShapes(weights: Weights, specs: Readonly<Record<string, WeightSpec>>, path: string): void {
  for (const name of Object.keys({ ...specs, ...weights })) {
    const [found, wanted] = [weights[name], specs[name]].map((weight) => weight?.shape.join(' x ') ?? 'absent');
    if (found !== wanted) throw new InputError(`${path}: ${name} is ${found}, but config.json makes it ${wanted}.`);
  }
}
