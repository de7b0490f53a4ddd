/** Contrastive accuracy: how often a model finds the reference likelier than each wrong variant of it. */
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { folderColumns } from '../corpus/folder.js';
import { openEngine } from '../engine/open.js';
import { csvHeader, csvLine } from '../eval/csv.js';
import { type Metric, signatureOf } from '../eval/metric.js';
import { referenceChecksum, type SentenceStatistics, signaturesOf, writeStatistics } from '../eval/statistics.js';
import { countDecomposed, warnOfMixedForms } from '../eval/unicode-forms.js';
import { COUNTS_PER_WORD } from '../eval/word-scores.js';
import { isBlank, readAligned, writeLines } from '../io/lines.js';
import { requireContext } from './context.js';
import { readModel } from './folder.js';
import { Scorer } from './scorer.js';
import type { contrastiveStage } from './scoring-definitions.js';

type ContrastiveJob = JobOf<typeof contrastiveStage>;

const WINDOW_ROWS = 1000;

/** An example is counted like a word that occurs once and is found or not, so accuracy is the pooled recall. */
const ACCURACY: Metric = {
  counts: 'choice',
  width: COUNTS_PER_WORD,
  formula: { name: 'recall', average: 'micro' },
  signature: signatureOf({ score: 'logprob', ties: 'wrong' }),
};

/** The files are read together, so that their lengths are checked before the engine starts. */
async function readExamples(
  { inputs }: ContrastiveJob,
  withContext: boolean,
): Promise<{
  source: string[];
  context: string[] | undefined;
  /** The references, then each file of variants. */
  candidates: { path: string; lines: string[] }[];
}> {
  (withContext ? requireContext : folderColumns)(inputs.corpus);
  const paths = [join(inputs.corpus, 'target'), ...inputs.contrastive];
  const sides = (withContext ? ['source', 'context'] : ['source']).map((name) => join(inputs.corpus, name));
  const columns = await readAligned([...paths, ...sides]);
  const [source, context] = columns.slice(paths.length);
  if (source.length === 0) throw new InputError(`${inputs.corpus} has no example to score.`);
  const bare = source.findIndex((_, row) => columns.slice(1, paths.length).every((lines) => isBlank(lines[row])));
  if (bare >= 0) throw new InputError(`${paths[1]}:${bare + 1} is empty, so that example has no wrong variant.`);
  return { source, context, candidates: paths.map((path, i) => ({ path, lines: columns[i] })) };
}

export async function contrast(job: ContrastiveJob): Promise<Metrics> {
  const model = await readModel(job.inputs.model);
  const { source, context, candidates } = await readExamples(job, Boolean(model.text.settings.context));
  warnOfMixedForms(
    candidates.map(({ path, lines }) => ({ path, decomposed: countDecomposed(lines) })),
    job,
  );
  using scorer = new Scorer(await openEngine(job, job.settings.precision), model);
  /** The reference's log-probability less that of the likeliest variant. */
  const margins: number[] = [];
  for (let start = 0; start < source.length; start += WINDOW_ROWS) {
    const window = (lines: readonly string[]): string[] => lines.slice(start, start + WINDOW_ROWS);
    const lines = { source: window(source), context: context && window(context) };
    const sources = scorer.sourcesOf(lines, join(job.inputs.corpus, 'source'), start);
    const targets = candidates.map(({ path, lines }) => scorer.targetsOf(window(lines), path, start));
    const [own, ...others] = targets.map((ids) => scorer.logProbabilities(sources, ids));
    for (const [row, score] of own.entries()) {
      const rivals = others.map((scores, i) => {
        if (isBlank(candidates[i + 1].lines[start + row])) return -Infinity;
        // Batches of other shapes round differently, which must not break a tie.
        return targets[i + 1][row].join() === targets[0][row].join() ? score : scores[row];
      });
      margins.push(score - Math.max(...rivals));
    }
    await setImmediate();
    job.signal.throwIfAborted();
    job.progress({ done: margins.length, total: source.length });
  }

  const references = candidates[0].lines;
  const sentences = margins.map(
    (margin, row): SentenceStatistics => ({
      reference: referenceChecksum(candidates.map(({ lines }) => lines[row])),
      counts: { choice: [1, 1, Number(margin > 0)] },
    }),
  );
  const metrics = { accuracy: ACCURACY };
  await writeStatistics(job.outputs.statistics, { metrics, sentences });
  const rows = margins.map((margin, row) =>
    csvLine([row + 1, Number(margin.toFixed(4)), source[row], references[row]]),
  );
  await writeLines(job.outputs.margins, [csvHeader(['line', 'margin', 'source', 'reference']), ...rows]);
  return {
    accuracy: (100 * margins.filter((margin) => margin > 0).length) / margins.length,
    examples: margins.length,
    ties: margins.filter((margin) => margin === 0).length,
    signatures: signaturesOf(metrics),
  };
}
