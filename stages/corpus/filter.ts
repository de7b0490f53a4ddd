import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import type { filterStage } from './definitions.js';
import { labelsFileOf, normalizeLabel } from './labels.js';
import { keepRows } from './rows.js';

export async function filter(job: JobOf<typeof filterStage>): Promise<Metrics> {
  const { inputs, settings } = job;
  // Refuses a corpus that has none.
  labelsFileOf(inputs.corpus);
  const named = new Set((settings.keep ?? settings.drop ?? []).map(normalizeLabel));
  const found = new Set<string>();
  const counts = await keepRows(job, job.outputs.corpus, ({ labels = [] }, row) => {
    const label = normalizeLabel(labels[row]);
    found.add(label);
    return named.has(label) === (settings.keep !== undefined);
  });

  const absent = [...named].filter((label) => !found.has(label));
  if (absent.length > 0 && found.size > 0) {
    const problem = `No pair has the label ${quote(absent)}. The labels are ${quote([...found])}.`;
    if (counts.pairs === 0) throw new InputError(`${inputs.corpus}: ${problem}`);
    job.warn(problem);
  }
  return counts;
}

function quote(labels: readonly string[]): string {
  const shown = labels.slice(0, 20).map((label) => JSON.stringify(label));
  return shown.join(', ') + (labels.length > shown.length ? ' and others' : '');
}
