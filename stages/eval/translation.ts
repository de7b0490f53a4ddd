import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { LineWriter } from '../io/lines.js';
import { mapOnWorkers } from '../io/workers.js';
import { bleuDetails } from './bleu.js';
import type { translationStage } from './definitions.js';
import { corpusScore, sentenceScore, totalsOf } from './metric.js';
import { signaturesOf, statisticsHeader } from './statistics.js';
import { batchesToScore } from './text-to-score.js';
import { type ScoringSetup, TranslationMetrics } from './translation-metrics.js';

interface ScoredBatch {
  /** One line for each sentence, for each of the two outputs. */
  readonly statistics: string[];
  readonly scores: string[];
  /** One for each metric. */
  readonly totals: Float64Array[];
}

export async function scoreTranslation(job: JobOf<typeof translationStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  const setup = { settings, referenceCount: inputs.reference.length };
  const { metrics } = new TranslationMetrics(setup);
  const totals = Object.values(metrics).map((metric) => new Float64Array(metric.width));
  let lines = 0;

  await using statistics = await LineWriter.open(outputs.statistics);
  await using sentences = await LineWriter.open(outputs.sentences);
  await statistics.write([statisticsHeader(metrics)]);
  await sentences.write([['line', ...Object.keys(metrics)].join(',')]);
  const batches = batchesToScore([inputs.hypothesis, ...inputs.reference], job);
  const work = { module: import.meta.url, prepare: prepareScoring, setup };
  for await (const batch of mapOnWorkers(work, batches, job.cpus)) {
    await statistics.write(batch.statistics);
    await sentences.write(batch.scores.map((scores) => `${++lines},${scores}`));
    for (const [index, sums] of totals.entries()) sums.set(sums.map((sum, at) => sum + batch.totals[index][at]));
    job.progress({ done: lines });
  }

  if (lines === 0) throw new InputError(`${inputs.hypothesis} and its references have no text to score.`);
  const result: Metrics = {};
  for (const [index, [name, metric]] of Object.entries(metrics).entries()) {
    result[name] = corpusScore(metric, totals[index]);
    if (name === 'bleu') result.bleu_details = bleuDetails(totals[index]);
  }
  return { ...result, signatures: signaturesOf(metrics) };
}

/** A task is a batch of hypotheses, followed by the same lines of each set of references. */
export function prepareScoring(setup: ScoringSetup): (columns: string[][]) => ScoredBatch {
  const scorer = new TranslationMetrics(setup);
  const metrics = Object.values(scorer.metrics);
  return ([hypotheses, ...references]) => {
    const sentences = scorer.measure(hypotheses, references);
    return {
      statistics: sentences.map((sentence) => JSON.stringify(sentence)),
      scores: sentences.map(({ counts }) =>
        metrics.map((metric) => sentenceScore(metric, counts[metric.counts]).toFixed(4)).join(','),
      ),
      totals: metrics.map((metric) =>
        totalsOf(
          metric,
          sentences.map(({ counts }) => counts[metric.counts]),
        ),
      ),
    };
  };
}
