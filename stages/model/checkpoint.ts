/** All that a stopped training needs in order to go on as if it had never stopped, in one file. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readSafetensors, writeSafetensors } from './safetensors.js';
import type { Weights } from './weights.js';

const FORMAT = '1';

/** Whole sets of weights by name, such as the present ones and Adam's moments. */
export type WeightSets = Readonly<Record<string, Weights>>;

export interface Checkpoint<State> {
  readonly state: State;
  readonly sets: WeightSets;
}

function pathIn(folder: string): string {
  return join(folder, 'training.safetensors');
}

export async function saveCheckpoint<State>(folder: string, { state, sets }: Checkpoint<State>): Promise<void> {
  const tensors = Object.entries(sets).flatMap(([set, weights]) =>
    Object.entries(weights).map(([name, values]) => [`${set}/${name}`, values]),
  );
  await writeSafetensors(pathIn(folder), Object.fromEntries(tensors), { format: FORMAT, state: JSON.stringify(state) });
}

/** One that cannot be read costs only the time to train again, so it is reported and passed over. */
export async function loadCheckpoint<State>(
  folder: string,
  warn: (message: string) => void,
): Promise<Checkpoint<State> | undefined> {
  if (!existsSync(pathIn(folder))) return undefined;
  try {
    const { weights, metadata } = await readSafetensors(pathIn(folder));
    if (metadata.format !== FORMAT) throw new Error(`Its format is ${metadata.format}, not ${FORMAT}.`);
    const sets: Record<string, Weights> = {};
    for (const [path, values] of Object.entries(weights)) {
      const [set, name] = path.split('/');
      sets[set] ??= {};
      sets[set][name] = values;
    }
    return { state: JSON.parse(metadata.state), sets };
  } catch (error) {
    warn(`Training starts again, as its checkpoint is unusable. ${(error as Error).message}`);
    return undefined;
  }
}
