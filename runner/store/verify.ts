/** Checks the whole store by reading every byte, and mends what has a sound copy. */
import { jobName } from '../expand/job.js';
import { DamagedDatabase } from './database.js';
import { Hasher } from './hasher.js';
import { Objects } from './objects.js';
import { manifestsOnDisk } from './rebuild.js';
import { type Result, readManifest } from './results.js';
import type { Store } from './store.js';

export interface Verdict {
  readonly results: number;
  readonly repaired: readonly string[];
  /** What only running the job again can bring back. */
  readonly damaged: readonly string[];
}

const nameOf = ({ origin, id }: Result): string => `${jobName(origin.stage, origin.variant)} (result ${id})`;

export async function verifyStore({ database, layout, results }: Store): Promise<Verdict> {
  const [{ integrity_check: soundness }] = database.all<{ integrity_check: string }>('PRAGMA integrity_check(1)');
  if (soundness !== 'ok') throw new DamagedDatabase(soundness.replaceAll('\n', ' '));
  const repaired: string[] = [];
  const damaged: string[] = [];
  for (const result of manifestsOnDisk(layout).filter(({ id }) => !results.byId(id))) {
    results.adopt(result);
    repaired.push(`${nameOf(result)}: it was missing from the database`);
  }
  // What this hasher finds replaces the stamps, so that damage under unchanged file times is known from now on.
  const hasher = new Hasher(database, { trustsStamps: false });
  const objects = new Objects(layout, hasher);
  const all = results.all();
  for (const result of all) {
    if (!readManifest(layout.resultsOf(result.key), result.id)) {
      results.writeManifest(result);
      repaired.push(`${nameOf(result)}: its manifest was written again`);
    }
    if (results.isEvicted(result)) continue;
    for (const [output, { content }] of Object.entries(result.outputs)) {
      const isSound = await objects.holds(objects.outputPath(result, output), content);
      if (await (isSound ? objects.relink(result, output) : objects.restore(result, output))) {
        repaired.push(`${nameOf(result)}: the output "${output}" was restored from its other name in the store`);
      } else if (!isSound && results.current(result.key)?.id === result.id) {
        damaged.push(`${nameOf(result)}: the output "${output}" is damaged or missing`);
      }
    }
  }
  hasher.save();
  return { results: all.length, repaired, damaged };
}
