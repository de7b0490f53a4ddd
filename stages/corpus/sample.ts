import type { JobOf, Metrics } from '../../runner/stage.js';
import type { sampleStage } from './definitions.js';
import { dealGroups, findGroups } from './groups.js';
import { keepRows } from './rows.js';

export async function sample(job: JobOf<typeof sampleStage>): Promise<Metrics> {
  const { pairs, fraction = 1, by, seed } = job.settings;
  const groups = await findGroups(job, by === 'pairs' ? 'rows' : 'documents', `sample ${seed}`);
  const total = groups.ofRow.length;
  const wanted = pairs ?? Math.round(fraction * total);
  if (wanted > total) job.warn(`${wanted} pairs were asked for, but the corpus has only ${total}; all are kept.`);
  const parts = dealGroups(groups, [wanted], false);
  return keepRows(job, job.outputs.corpus, (_, __, place) => parts[groups.ofRow[place]] === 0);
}
