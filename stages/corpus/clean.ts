import { stat } from 'node:fs/promises';
import type { JobOf, Metrics } from '../../runner/stage.js';
import { lineBatches } from '../io/lines.js';
import { collapseWhitespace, splitWords, wordCount } from '../io/words.js';
import type { cleanStage } from './definitions.js';
import { sentenceKey, TextIndex } from './digests.js';
import { corpusBatches } from './folder.js';
import { keepRows } from './rows.js';

export async function clean(job: JobOf<typeof cleanStage>): Promise<Metrics> {
  const { min_length, max_length, max_ratio, unit, duplicates } = job.settings;
  const lengthOf = unit === 'words' ? wordCount : (line: string): number => [...splitWords(line).join('')].length;
  const excluded = await indexSentences(job.inputs.exclude ?? []);
  const seen = new TextIndex();
  const dropped = { too_short: 0, too_long: 0, bad_ratio: 0, overlapping: 0, duplicates: 0 };

  /** A pair is counted under the first rule that it breaks. */
  function faultOf(source: string, target: string): keyof typeof dropped | undefined {
    const lengths = [lengthOf(source), lengthOf(target)];
    const [shorter, longer] = [Math.min(...lengths), Math.max(...lengths)];
    if (shorter < min_length) return 'too_short';
    if (longer > (max_length ?? (unit === 'words' ? 250 : 1500))) return 'too_long';
    if (longer > max_ratio * Math.max(shorter, 1)) return 'bad_ratio';
    if (excluded.size > 0 && [source, target].some((side) => excluded.has(sentenceKey(side)))) return 'overlapping';
    if (duplicates === 'keep') return undefined;
    const compared = { pairs: [source, target], sources: [source], targets: [target] }[duplicates];
    return seen.repeats(compared.map(collapseWhitespace).join('\n')) ? 'duplicates' : undefined;
  }

  const counts = await keepRows(job, job.outputs.corpus, ({ source, target }, row) => {
    const fault = faultOf(source[row], target[row]);
    if (fault) dropped[fault]++;
    return !fault;
  });
  if (counts.dropped > counts.pairs) {
    const causes = Object.entries(dropped).flatMap(([cause, count]) => (count > 0 ? [`${cause} ${count}`] : []));
    job.warn(`Most pairs were dropped (${causes.join(', ')}), and ${counts.pairs} are left.`);
  }
  return { ...counts, ...dropped };
}

/** Every sentence of the given corpora, on either side, and of the given text files. */
export async function indexSentences(paths: readonly string[]): Promise<TextIndex> {
  const index = new TextIndex();
  const add = (lines: readonly string[]): void => {
    for (const key of lines.map(sentenceKey)) if (key !== '') index.add(key);
  };
  for (const path of paths) {
    if ((await stat(path)).isDirectory()) {
      for await (const { source, target } of corpusBatches(path)) add(source.concat(target));
    } else {
      for await (const lines of lineBatches(path)) add(lines);
    }
  }
  return index;
}
