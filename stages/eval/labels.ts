import { InputError, type JobOf, type Json, type Matrix, type Metrics } from '../../runner/stage.js';
import { normalizeLabel } from '../corpus/labels.js';
import { readAligned, writeLines } from '../io/lines.js';
import type { labelsStage } from './label-definitions.js';
import { classesOf, goldLabels, labelCounts, labelMetric } from './label-scores.js';
import { corpusScore, totalsOf } from './metric.js';
import { referenceChecksum, type SentenceStatistics, signaturesOf, writeStatistics } from './statistics.js';
import { tallyTable } from './tally-table.js';
import { tallyScores, wordTallies } from './word-scores.js';

export async function scoreLabels(job: JobOf<typeof labelsStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  const columns = await readAligned([inputs.hypothesis, inputs.reference], settings);
  const [predicted, gold] = [columns[0].map(normalizeLabel), goldLabels(columns[1], inputs.reference)];
  if (gold.length === 0) throw new InputError(`${inputs.reference} has no labels to score against.`);
  const classes = classesOf(gold, inputs.reference);
  const strangers = classesOf(predicted, inputs.hypothesis).filter((label) => !classes.includes(label));
  const unknown = strangers.find((label) => label !== '');
  if (unknown !== undefined) {
    const place = `${inputs.hypothesis}:${predicted.indexOf(unknown) + 1}`;
    job.warn(`${place}: ${JSON.stringify(unknown)} is none of the gold labels, and so is always wrong.`);
  }

  const counts = gold.map((label, row) => labelCounts(classes.indexOf(predicted[row]), classes.indexOf(label)));
  const metrics = Object.fromEntries([
    ...(['f1', 'precision', 'recall'] as const).map(
      (name) => [name, labelMetric(name, settings.average, classes.length)] as const,
    ),
    ...(['macro', 'weighted', 'micro'] as const).map(
      (average) => [`f1_${average}`, labelMetric('f1', average, classes.length)] as const,
    ),
  ]);
  const sentences = gold.map(
    (label, row): SentenceStatistics => ({ reference: referenceChecksum([label]), counts: { labels: counts[row] } }),
  );
  await writeStatistics(outputs.statistics, { metrics, sentences });
  const totals = totalsOf(metrics.f1, counts);
  await writeLines(outputs.by_label, tallyTable('label', classes, totals));
  return {
    ...Object.fromEntries(Object.entries(metrics).map(([name, metric]) => [name, corpusScore(metric, totals)])),
    by_label: Object.fromEntries(wordTallies(totals).map((tally, i) => [classes[i], tallyScores(tally)])),
    confusion: confusionOf(gold, predicted, classes, [...classes, ...strangers]),
    signatures: signaturesOf(metrics),
  };
}

function confusionOf(gold: readonly string[], predicted: readonly string[], rows: string[], columns: string[]): Json {
  const counts = rows.map(() => columns.map(() => 0));
  for (const [row, label] of gold.entries()) counts[rows.indexOf(label)][columns.indexOf(predicted[row])]++;
  return {
    title: 'Confusion matrix',
    rows: { title: 'gold', labels: rows },
    columns: { title: 'predicted', labels: columns.map((label) => label || '(empty)') },
    counts,
  } satisfies Matrix;
}
