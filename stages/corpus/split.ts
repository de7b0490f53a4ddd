import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import type { splitStage } from './definitions.js';
import { folderColumns } from './folder.js';
import { dealGroups, findGroups } from './groups.js';
import { keepRows } from './rows.js';

/** The test set is drawn first, so that it does not change with the size of the dev set. */
const PARTS = ['test', 'dev', 'train'] as const;

export async function split(job: JobOf<typeof splitStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  const by = settings.by ?? (folderColumns(inputs.corpus).includes('documents') ? 'documents' : 'pairs');
  const groups = await findGroups(job, by === 'pairs' ? 'sources' : 'documents', `split ${settings.seed}`);
  const total = groups.ofRow.length;
  const wanted = [settings.test, settings.dev].map((size) => (size < 1 ? Math.ceil(size * total - 1e-9) : size));
  const parts = dealGroups(groups, wanted, by === 'pairs');

  const metrics: Record<string, number> = {};
  for (const [part, name] of PARTS.entries()) {
    if (wanted[part] !== 0 && !parts.includes(part)) {
      const units = by === 'pairs' ? 'distinct source sentences' : 'documents';
      throw new InputError(
        `${inputs.corpus} has ${total} pairs in ${groups.sizes.length} ${units}, which leaves none for ${name} ` +
          `with ${wanted[0]} for test and ${wanted[1]} for dev. Ask for fewer${by === 'pairs' ? '' : ', or set `by: pairs`'}.`,
      );
    }
    const { pairs } = await keepRows(job, outputs[name], (_, __, place) => parts[groups.ofRow[place]] === part);
    metrics[`${name}_pairs`] = pairs;
  }
  return metrics;
}
