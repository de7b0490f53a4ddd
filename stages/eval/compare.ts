import type { JobOf, Metrics } from '../../runner/stage.js';
import { readAligned } from '../io/lines.js';
import type { compareStage } from './definitions.js';
import { compareEvaluations, type Evaluation } from './significance.js';
import { TranslationMetrics } from './translation-metrics.js';

export async function compareTranslations({ inputs, settings }: JobOf<typeof compareStage>): Promise<Metrics> {
  const paths = [inputs.baseline, inputs.hypothesis, ...inputs.reference];
  const [baseline, system, ...references] = await readAligned(paths, settings);
  const scorer = new TranslationMetrics(settings, references.length);
  const evaluate = (name: string, hypotheses: string[]): Evaluation => ({
    name,
    metrics: scorer.metrics,
    sentences: scorer.measure(hypotheses, references),
  });
  return compareEvaluations(evaluate(inputs.baseline, baseline), evaluate(inputs.hypothesis, system), settings);
}
