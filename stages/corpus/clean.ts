import type { JobOf, Metrics } from '../../runner/stage.js';
import { collapseWhitespace, splitWords, wordCount } from '../io/words.js';
import type { cleanStage } from './definitions.js';
import { TextIndex } from './digests.js';
import { Exclusion } from './exclusion.js';
import { keepRows } from './rows.js';

export async function clean(job: JobOf<typeof cleanStage>): Promise<Metrics> {
  const { min_length, max_length, max_ratio, unit, duplicates } = job.settings;
  const lengthOf = unit === 'words' ? wordCount : (line: string): number => [...splitWords(line).join('')].length;
  const exclusion = await Exclusion.of(job.inputs.exclude);
  const seen = new TextIndex();
  const dropped = { too_short: 0, too_long: 0, bad_ratio: 0, overlapping: 0, duplicates: 0 };

  /** A pair is counted under the first rule that it breaks. */
  function faultOf(source: string, target: string): keyof typeof dropped | undefined {
    const lengths = [lengthOf(source), lengthOf(target)];
    const [shorter, longer] = [Math.min(...lengths), Math.max(...lengths)];
    if (shorter < min_length) return 'too_short';
    if (longer > (max_length ?? (unit === 'words' ? 250 : 1500))) return 'too_long';
    if (longer > max_ratio * Math.max(shorter, 1)) return 'bad_ratio';
    if (exclusion.covers(source, target)) return 'overlapping';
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
