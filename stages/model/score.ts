import { join } from 'node:path';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { inputBatches } from '../corpus/rows.js';
import { openEngine } from '../engine/open.js';
import { LineWriter } from '../io/lines.js';
import { requireContext } from './context.js';
import { readModel } from './folder.js';
import { Scorer } from './scorer.js';
import type { scoreStage } from './scoring-definitions.js';

export async function score(job: JobOf<typeof scoreStage>): Promise<Metrics> {
  const { corpus } = job.inputs;
  const model = await readModel(job.inputs.model);
  if (model.text.settings.context) requireContext(corpus);
  using scorer = new Scorer(await openEngine(job, job.settings.precision), model);
  await using writer = await LineWriter.open(job.outputs.scores);
  const totals = { pairs: 0, pieces: 0, logProbability: 0 };
  for await (const batch of inputBatches(job)) {
    const targets = scorer.targetsOf(batch.target, join(corpus, 'target'), totals.pairs);
    const scores = scorer.logProbabilities(scorer.sourcesOf(batch, join(corpus, 'source'), totals.pairs), targets);
    await writer.write(scores.map((value) => value.toFixed(4)));
    for (const [row, value] of scores.entries()) {
      totals.pieces += targets[row].length;
      totals.logProbability += value;
    }
    totals.pairs += scores.length;
  }
  if (totals.pairs === 0) throw new InputError(`${corpus} has no pair to score.`);
  return { pairs: totals.pairs, perplexity: Math.exp(-totals.logProbability / totals.pieces) };
}
