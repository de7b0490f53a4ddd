/** What training from nothing and fine-tuning share, once each has its model and its pairs. */
import type { Metrics } from '../../runner/stage.js';
import { readCorpus } from '../corpus/folder.js';
import { type EngineJob, openEngine } from '../engine/open.js';
import { corpusBleu } from '../eval/bleu.js';
import { Random } from '../random.js';
import { type Marker, makeBatch, planEpoch, tokensOf } from './batches.js';
import { type Model, networkOf, writeModel } from './folder.js';
import { Learner } from './learner.js';
import type { TrainingJob } from './loop.js';
import type { Discriminative } from './loss.js';
import { type ReadPairs, readPairs, warnOfSkipped } from './pairs.js';
import { type Lesson, Training, type TrainingSettings } from './training.js';
import { translateLines } from './translator.js';

interface FitJob extends EngineJob, TrainingJob {
  readonly inputs: { readonly corpus: string; readonly dev: string | undefined };
  readonly settings: TrainingSettings;
  readonly outputs: { readonly model: string };
}

async function validatorOn(dev: string, model: Model, job: FitJob): Promise<Lesson['validate']> {
  const corpus = await readCorpus(dev);
  const pairs = await readPairs(dev, model.text, (piece) => model.vocabulary.idOf(piece));
  const batches = planEpoch(pairs, job.settings.batch_tokens, new Random('dev'));
  // Scoring is never broken off, so that a checkpoint always stands between two whole steps.
  const watcher = { signal: new AbortController().signal };
  return async (learner) => {
    let loss = 0;
    let tokens = 0;
    for (const rows of batches) {
      const batch = makeBatch(pairs, rows);
      loss += learner.crossEntropy(batch) * tokensOf(batch);
      tokens += tokensOf(batch);
    }
    const outputs = await translateLines(model, learner.stepper(), corpus, { beam: 1, length_penalty: 1 }, watcher);
    return {
      dev_bleu: corpusBleu(outputs as string[], [corpus.target], { lowercase: model.text.settings.lowercase }),
      dev_perplexity: Math.exp(loss / tokens),
    };
  };
}

export async function fit(
  job: FitJob,
  model: Model,
  pairs: ReadPairs,
  hybrid: { discriminative?: Discriminative; mark?: Marker } = {},
): Promise<Metrics> {
  const { inputs, settings } = job;
  warnOfSkipped(pairs, inputs.corpus, model.text, job);
  const validate = inputs.dev === undefined ? undefined : await validatorOn(inputs.dev, model, job);
  const objective = { labelSmoothing: settings.label_smoothing, discriminative: hybrid.discriminative };
  using learner = new Learner(
    await openEngine(job, settings.precision),
    networkOf(model.architecture),
    objective,
    settings,
  );
  const training = new Training(learner, { pairs, mark: hybrid.mark, validate }, settings, job);
  const { weights, steps, best, curve } = await training.run(model.weights);
  await writeModel(job.outputs.model, { ...model, weights });
  const { step: best_step, loss: _, ...scores } = best;
  return { pairs: pairs.source.count, skipped: pairs.skipped, steps, best_step, ...scores, curve };
}
