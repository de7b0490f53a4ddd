import type { JobOf, Metrics } from '../../runner/stage.js';
import { isBlank } from '../io/words.js';
import type { vocabularyStage } from './definitions.js';
import { countWords, writeWordCounts } from './word-counts.js';

export async function vocabulary({ inputs, settings, outputs }: JobOf<typeof vocabularyStage>): Promise<Metrics> {
  // A lone no-break space is no word to any other stage, and a line that held one would look damaged to other tools.
  const counts = [...(await countWords(inputs.text, settings))].filter(([word]) => !isBlank(word));
  const kept = counts
    .filter(([, count]) => count >= settings.min_frequency)
    .sort((a, b) => b[1] - a[1])
    .slice(0, settings.size);
  await writeWordCounts(outputs.vocabulary, kept);
  const words = counts.reduce((sum, [, count]) => sum + count, 0);
  return { entries: kept.length, distinct_words: counts.length, words };
}
