/** Precision, recall and F1 of labels. A label is tallied as a listed word is, in sentences of one word each. */
import { InputError } from '../../runner/stage.js';
import { normalizeLabel } from '../corpus/labels.js';
import type { Counts } from './counts.js';
import { type Metric, signatureOf } from './metric.js';
import { type Average, COUNTS_PER_WORD, type WordScores } from './word-scores.js';

/** A file with more holds text or scores, not labels. */
const MOST_LABELS = 500;

/** The different labels, sorted. */
export function classesOf(labels: readonly string[], path: string): string[] {
  const classes = new Set<string>();
  for (const [row, label] of labels.entries()) {
    if (classes.add(label).size > MOST_LABELS) {
      throw new InputError(`${path}:${row + 1}: there are more than ${MOST_LABELS} different labels. Is this text?`);
    }
  }
  return [...classes].sort();
}

/** Each in its one spelling. None may be empty. */
export function goldLabels(lines: readonly string[], path: string): string[] {
  const labels = lines.map(normalizeLabel);
  const row = labels.indexOf('');
  if (row >= 0) throw new InputError(`${path}:${row + 1}: this sentence has no label.`);
  return labels;
}

/** From the places of two labels among the classes. A predicted label that is no class has the place -1. */
export function labelCounts(predicted: number, gold: number): Counts {
  const counts = { [gold * COUNTS_PER_WORD + 1]: 1 };
  if (predicted >= 0) counts[predicted * COUNTS_PER_WORD] = 1;
  if (predicted === gold) counts[gold * COUNTS_PER_WORD + 2] = 1;
  return counts;
}

export function labelMetric(name: keyof WordScores, average: Average, classes: number): Metric {
  return {
    counts: 'labels',
    width: classes * COUNTS_PER_WORD,
    // With one label a sentence the three micro averages are equal, and recall alone counts a label that is no class.
    formula: { name: average === 'micro' ? 'recall' : name, average },
    signature: signatureOf({ nrefs: 1, labels: classes, avg: average }),
  };
}
