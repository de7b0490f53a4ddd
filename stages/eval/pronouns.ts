import { createHash } from 'node:crypto';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { alignedBatches, LineWriter, writeLines } from '../io/lines.js';
import { addCounts } from './counts.js';
import type { pronounsStage } from './definitions.js';
import { type Metric, signatureOf } from './metric.js';
import {
  type MetricsByName,
  referenceChecksum,
  type SentenceStatistics,
  signaturesOf,
  statisticsHeader,
} from './statistics.js';
import { tallyTable } from './tally-table.js';
import { loadWordList, type WordList } from './word-list.js';
import {
  type Average,
  COUNTS_PER_WORD,
  isSeen,
  type WordScores,
  wordCounts,
  wordScores,
  wordTallies,
} from './word-scores.js';

export async function scorePronouns(job: JobOf<typeof pronounsStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  const list = await loadWordList(inputs.word_list, settings.words, settings);
  const metrics = wordMetrics(list, settings.average);
  const totals = new Float64Array(list.words.length * COUNTS_PER_WORD);
  let lines = 0;

  await using statistics = await LineWriter.open(outputs.statistics);
  await statistics.write([statisticsHeader(metrics)]);
  for await (const [hypotheses, references] of alignedBatches([inputs.hypothesis, inputs.reference], settings)) {
    const sentences = references.map((reference, row): SentenceStatistics => {
      const words = wordCounts(hypotheses[row], reference, list);
      addCounts(totals, words);
      return { reference: referenceChecksum([reference]), counts: { words } };
    });
    await statistics.write(sentences.map((sentence) => JSON.stringify(sentence)));
    lines += sentences.length;
    job.progress({ done: lines });
  }

  if (lines === 0) throw new InputError(`${inputs.hypothesis} and its references have no text to score.`);
  if (!wordTallies(totals).some(isSeen)) job.warn('None of the listed words occurs in the text, so every score is 0.');
  await writeLines(outputs.by_word, tallyTable('word', list.words, totals));
  const averages = { macro: wordScores(totals, 'macro'), micro: wordScores(totals, 'micro') };
  return { ...averages[settings.average], averages, signatures: signaturesOf(metrics) };
}

function wordMetrics({ words }: WordList, average: Average): MetricsByName {
  const digest = createHash('sha256').update(words.join('\n')).digest('hex').slice(0, 8);
  const signature = signatureOf({ nrefs: 1, case: 'lc', words: words.length, list: digest, avg: average });
  const metric = (name: keyof WordScores): Metric => ({
    counts: 'words',
    width: words.length * COUNTS_PER_WORD,
    formula: { name, average },
    signature,
  });
  return { precision: metric('precision'), recall: metric('recall'), f1: metric('f1') };
}
