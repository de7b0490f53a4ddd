import type { JobOf, Metrics } from '../../runner/stage.js';
import { append } from '../io/lines.js';
import { mapOnWorkers } from '../io/workers.js';
import type { compareStage } from './definitions.js';
import { compareEvaluations } from './significance.js';
import type { SentenceStatistics } from './statistics.js';
import { batchesToScore } from './text-to-score.js';
import { type ScoringSetup, TranslationMetrics } from './translation-metrics.js';

export async function compareTranslations(job: JobOf<typeof compareStage>): Promise<Metrics> {
  const { inputs, settings, cpus } = job;
  const setup = { settings, referenceCount: inputs.reference.length };
  const { metrics } = new TranslationMetrics(setup);
  const systems = [inputs.baseline, inputs.hypothesis];
  const [baseline, system] = systems.map((name) => ({ name, metrics, sentences: [] as SentenceStatistics[] }));
  const batches = batchesToScore([...systems, ...inputs.reference], job);
  const work = { module: import.meta.url, prepare: prepareBoth, setup };
  for await (const [first, second] of mapOnWorkers(work, batches, cpus)) {
    append(baseline.sentences, first);
    append(system.sentences, second);
  }
  return compareEvaluations(baseline, system, settings);
}

/** A task is a batch of each system's translations, followed by the same lines of each set of references. */
export function prepareBoth(setup: ScoringSetup): (columns: string[][]) => SentenceStatistics[][] {
  const scorer = new TranslationMetrics(setup);
  return ([first, second, ...references]) => [first, second].map((lines) => scorer.measure(lines, references));
}
