import { writeFile } from 'node:fs/promises';
import type { JobOf, Metrics } from '../../runner/stage.js';
import { collapseWhitespace, wordCount } from '../io/words.js';
import { joinLines } from '../io/writer.js';
import { WordCounter } from '../text/word-counts.js';
import type { statisticsStage } from './definitions.js';
import { TextIndex } from './digests.js';
import { normalizeLabel } from './labels.js';
import { inputBatches } from './rows.js';

export async function statistics(job: JobOf<typeof statisticsStage>): Promise<Metrics> {
  const sides = { source: new SideStatistics(), target: new SideStatistics() };
  const distinctPairs = new TextIndex();
  const documents = new TextIndex();
  const labels = new Map<string, number>();
  let pairs = 0;
  let emptySides = 0;
  for await (const batch of inputBatches(job)) {
    const [source, target] = [batch.source.map(collapseWhitespace), batch.target.map(collapseWhitespace)];
    sides.source.add(source);
    sides.target.add(target);
    for (const [row, sentence] of source.entries()) {
      distinctPairs.add(`${sentence}\n${target[row]}`);
      if (sentence === '' || target[row] === '') emptySides++;
    }
    for (const document of new Set(batch.documents)) documents.add(document);
    for (const label of batch.labels?.map(normalizeLabel) ?? []) labels.set(label, (labels.get(label) ?? 0) + 1);
    pairs += source.length;
  }

  const metrics = {
    pairs,
    documents: documents.size,
    duplicates: pairs - distinctPairs.size,
    empty_sides: emptySides,
    ...sides.source.summary('source'),
    ...sides.target.summary('target'),
    labels: Object.fromEntries([...labels].sort((a, b) => b[1] - a[1])),
  };
  await writeFile(job.outputs.statistics, `${JSON.stringify({ version: 1, ...metrics }, null, 2)}\n`);
  return metrics;
}

class SideStatistics {
  readonly #words = new WordCounter();
  /** How many sentences have each length. */
  readonly #lengths = new Map<number, number>();

  /** Takes lines whose whitespace is collapsed. */
  add(lines: readonly string[]): void {
    this.#words.add(Buffer.from(joinLines(lines)));
    for (const length of lines.map(wordCount)) this.#lengths.set(length, (this.#lengths.get(length) ?? 0) + 1);
  }

  summary(side: string): Record<string, number> {
    const lengths = [...this.#lengths].sort((a, b) => a[0] - b[0]);
    const sentences = lengths.reduce((sum, [, count]) => sum + count, 0);
    const words = lengths.reduce((sum, [length, count]) => sum + length * count, 0);
    /** The least length that this share of the sentences do not exceed. */
    const quantile = (share: number): number => {
      let covered = 0;
      for (const [length, count] of lengths) {
        covered += count;
        if (covered >= share * sentences) return length;
      }
      return 0;
    };
    return {
      [`${side}_words`]: words,
      [`${side}_distinct_words`]: this.#words.distinct,
      [`${side}_mean_length`]: words / Math.max(sentences, 1),
      [`${side}_median_length`]: quantile(0.5),
      [`${side}_p95_length`]: quantile(0.95),
      [`${side}_max_length`]: quantile(1),
    };
  }
}
