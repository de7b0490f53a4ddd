/** The sentences behind an evaluation of labels, for diffs and reports. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FinishedOf, Sentences } from '../../runner/stage.js';
import { readShared, readText } from './inspect.js';
import type { labelsStage } from './label-definitions.js';
import { sentenceScore } from './metric.js';
import { readStatistics } from './statistics.js';

export async function labelledSentences(job: FinishedOf<typeof labelsStage>): Promise<Sentences> {
  const { inputs, settings } = job;
  const { metrics, sentences } = await readStatistics(job.outputs.statistics);
  const count = sentences.length;
  const context: Record<string, string[]> = {};
  // The gold labels may be those of a corpus.
  const corpus = dirname(inputs.reference);
  for (const [title, side] of Object.entries({ source: 'source', reference: 'target' })) {
    const path = join(corpus, side);
    if (inputs.reference === join(corpus, 'labels') && existsSync(path)) {
      context[title] = await readShared(path, {}, count);
    }
  }
  context['gold label'] = await readShared(inputs.reference, settings, count);

  const labels = await readText(inputs.hypothesis, settings, count);
  const maker = job.makerOf('hypothesis');
  const texts = maker?.uses === 'classifier/predict' && (await readText(`${maker.inputs.text}`, maker.settings, count));
  return {
    output: texts ? labels.map((label, row) => `[${label}] ${texts[row]}`) : labels,
    context,
    scores: { f1: sentences.map(({ counts }) => sentenceScore(metrics.f1_micro, counts.labels)) },
  };
}
