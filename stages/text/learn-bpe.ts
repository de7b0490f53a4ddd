import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { learnCodes } from './bpe-learner.js';
import { writeCodes } from './codes.js';
import type { learnBpeStage } from './definitions.js';
import { countWords } from './word-counts.js';

export async function learnBpe({ inputs, settings, outputs, warn }: JobOf<typeof learnBpeStage>): Promise<Metrics> {
  const counts = await countWords(inputs.text, settings);
  if (counts.distinct === 0) throw new InputError(`${inputs.text.join(', ')}: there is no text to learn from.`);
  const { merges, min_frequency: minFrequency, total_symbols: totalSymbols } = settings;
  const codes = learnCodes(counts, { merges, minFrequency, totalSymbols }, counts.length);
  const learnt = codes.merges.length;
  if (learnt < merges && !totalSymbols) {
    warn(`Learnt ${learnt} of ${merges} merges: no other pair occurs ${minFrequency} times or more.`);
  }
  await writeCodes(outputs.codes, codes);
  return { merges: learnt, distinct_words: counts.distinct };
}
