/** The error analysis of Kumari et al. (2021): where two systems' translations keep a sentence's label. */
import { join } from 'node:path';
import type { JobOf, Metrics } from '../../runner/stage.js';
import { labelsFileOf, normalizeLabel } from '../corpus/labels.js';
import { readAligned, writeLines } from '../io/lines.js';
import { csvHeader, csvLine } from './csv.js';
import type { labelChangesStage } from './label-definitions.js';
import { goldLabels } from './label-scores.js';

const COLUMNS = 'change line gold baseline_label hypothesis_label source reference baseline hypothesis'.split(' ');

export async function listChanges({ inputs, outputs }: JobOf<typeof labelChangesStage>): Promise<Metrics> {
  const path = labelsFileOf(inputs.corpus);
  const [labels, before, after, ...texts] = await readAligned([
    path,
    inputs.baseline_labels,
    inputs.hypothesis_labels,
    join(inputs.corpus, 'source'),
    join(inputs.corpus, 'target'),
    inputs.baseline,
    inputs.hypothesis,
  ]);
  const listed = { recovered: [] as string[], lost: [] as string[], missed: [] as string[] };
  let kept = 0;
  for (const [row, gold] of goldLabels(labels, path).entries()) {
    const [was, is] = [before[row], after[row]].map(normalizeLabel);
    if (was === gold && is === gold) {
      kept++;
      continue;
    }
    const change = is === gold ? 'recovered' : was === gold ? 'lost' : 'missed';
    listed[change].push(csvLine([change, row + 1, gold, was, is, ...texts.map((lines) => lines[row])]));
  }
  await writeLines(outputs.changes, [csvHeader(COLUMNS), ...Object.values(listed).flat()]);
  return { recovered: listed.recovered.length, lost: listed.lost.length, missed: listed.missed.length, kept };
}
