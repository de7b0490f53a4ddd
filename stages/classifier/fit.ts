/** What filling gaps and learning labels share: in both, a head chooses one answer for each of some rows. */
import type { Metrics, SettingValues } from '../../runner/stage.js';
import { input, type Program, type Tensor, type Values } from '../engine/graph.js';
import { projectedCrossEntropy } from '../engine/neural.js';
import { type EngineJob, openEngine } from '../engine/open.js';
import { multiply, reshape, topK, total } from '../engine/ops.js';
import { planEpoch } from '../model/batches.js';
import { type Course, type Measures, type Point, type TrainingJob, TrainingLoop } from '../model/loop.js';
import type { Pass } from '../model/network.js';
import { Parameters } from '../model/parameters.js';
import type { Sentences } from '../model/sentences.js';
import { Trainer, untrained } from '../model/trainer.js';
import { initialWeights, mapValues, type Weights } from '../model/weights.js';
import { Random } from '../random.js';
import { Bert, type BertShape, BY_PIECE, encoderWeights, type Head, type Specs } from './bert.js';
import type { Classifier } from './folder.js';
import type { learningSettings } from './settings.js';
import type { PieceSubset } from './subset.js';

export interface Batch {
  /** [sentences, length] */
  readonly ids: Values<Int32Array>;
  /** This and the rest are [rows]. Each row's place among all the ids. */
  readonly places: Values<Int32Array>;
  readonly answers: Values<Int32Array>;
  /** The weight of each row's cross-entropy in the loss. */
  readonly shares: Values<Float32Array>;
}

/** One choice to make. */
export interface Question {
  readonly place: number;
  readonly answer: number;
  readonly weight: number;
}

export function batchOf(ids: Values<Int32Array>, questions: readonly Question[]): Batch {
  const shape = [questions.length];
  return {
    ids,
    places: { shape, data: Int32Array.from(questions, ({ place }) => place) },
    answers: { shape, data: Int32Array.from(questions, ({ answer }) => answer) },
    shares: { shape, data: Float32Array.from(questions, ({ weight }) => weight / questions.length) },
  };
}

export interface Examples {
  /** In the ids of the task's `subset`. */
  readonly sentences: Sentences;
  batch(rows: readonly number[], random: Random): Batch;
}

export interface Task {
  readonly subset: PieceSubset;
  readonly train: Examples;
  readonly dev: Examples | undefined;
  /** Those that the classifier lacks start at random. */
  headWeights(shape: BertShape): Specs;
  head(bert: Bert, ids: Tensor, places: Tensor): Head;
  /** From the mean cross-entropy on dev, and each row's best guess beside its answer. */
  score(loss: number, guesses: readonly (readonly [guess: number, answer: number])[]): Measures;
  isBetter(point: Point, than: Point): boolean;
}

interface FitJob extends EngineJob, TrainingJob {
  readonly settings: SettingValues<ReturnType<typeof learningSettings>>;
}

export function traceTask(
  task: Pick<Task, 'head'>,
  shape: BertShape,
  pass: Pass,
): Program<keyof Batch, 'loss' | 'guesses'> {
  const [ids, places, answers, shares] = [input('int32', 2), input('int32', 1), input('int32', 1), input('float32', 1)];
  const { states, output } = task.head(new Bert(shape, pass), ids, places);
  const { logits, crossEntropy } = projectedCrossEntropy(states, output, answers, pass.productType);
  const loss = total(multiply(crossEntropy, reshape(shares, [-1, 1])));
  return { inputs: { ids, places, answers, shares }, outputs: { loss, guesses: topK(logits, 1).indices } };
}

function planOf({ sentences }: Examples, { batch_tokens, batch_size }: FitJob['settings'], random: Random): number[][] {
  const phases = [Array.from({ length: sentences.count }, (_, row) => row)];
  return planEpoch({ source: sentences, target: sentences, phases }, batch_tokens, random, batch_size);
}

const rowsIn = ({ answers }: Batch): number => answers.data.length;

/** Trains the encoder and the task's head, and gives their weights. The classifier's own embeddings are overwritten. */
export async function fit(
  job: FitJob,
  classifier: Classifier,
  task: Task,
): Promise<{ weights: Weights; metrics: Metrics }> {
  const { settings } = job;
  const { shape } = classifier;
  const { subset, train, dev } = task;
  const specs = { ...encoderWeights(shape), ...task.headWeights(shape) };
  const start = mapValues(
    specs,
    (spec, name) => classifier.weights[name] ?? initialWeights({ [name]: spec }, settings.seed)[name],
  );

  const { engine, productType } = await openEngine(job, settings.precision);
  const parameters = new Parameters({ weights: specs }, productType);
  const scoring = traceTask(task, shape, parameters.pass());
  const trace = (pass: Pass): Program<keyof Batch, 'loss'> => {
    const { inputs, outputs } = traceTask(task, shape, pass);
    return { inputs, outputs: { loss: outputs.loss } };
  };
  using trainer = new Trainer<Batch>(engine, parameters, { trace, sizeOf: rowsIn }, settings, [scoring]);

  const validate = (examples: Examples): Measures => {
    const random = new Random('dev');
    const guesses: [number, number][] = [];
    let loss = 0;
    for (const rows of planOf(examples, settings, random)) {
      const batch = examples.batch(rows, random);
      const result = trainer.session.run(scoring, batch);
      loss += result.loss.data[0] * rowsIn(batch);
      for (const [row, answer] of batch.answers.data.entries()) guesses.push([result.guesses.data[row], answer]);
    }
    return task.score(loss / guesses.length, guesses);
  };
  const course: Course = {
    unit: 'sentences',
    plan: (epoch) => planOf(train, settings, new Random(settings.seed, 'epoch', epoch)),
    step(rows, step, rate) {
      const random = new Random(settings.seed, 'gaps', step);
      const { loss, norm } = trainer.train(
        rows.map((own) => train.batch(own, random)),
        step,
        rate,
      );
      return { measures: { loss }, norm, size: rows.flat().length };
    },
    validate: dev && ((): Measures => validate(dev)),
    isBetter: task.isBetter,
  };

  trainer.restore(untrained(mapValues(start, (all, name) => (BY_PIECE.includes(name) ? subset.rowsOf(all) : all))));
  const { weights, steps, best, curve } = await new TrainingLoop(trainer, course, settings, job).run();
  const { step: best_step, loss: _, ...scores } = best;
  return {
    weights: mapValues(weights, (own, name) => (BY_PIECE.includes(name) ? subset.putBack(own, start[name]) : own)),
    metrics: { sentences: train.sentences.count, steps, best_step, ...scores, curve },
  };
}
