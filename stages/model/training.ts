/** Training on reference translations, as a course of the loop. */
import type { SettingValues } from '../../runner/stage.js';
import { Random } from '../random.js';
import { type Marker, makeBatch, type Pairs, planEpoch, tokensOf } from './batches.js';
import type { Learner } from './learner.js';
import { type Course, type Trained, type TrainingJob, TrainingLoop } from './loop.js';
import type { trainingSettings } from './settings.js';
import { untrained } from './trainer.js';
import type { Weights } from './weights.js';

export type TrainingSettings = SettingValues<ReturnType<typeof trainingSettings>>;
export type DevScores = { dev_bleu: number; dev_perplexity: number };
export type CurvePoint = { step: number; loss: number } & Partial<DevScores>;

export interface Lesson {
  readonly pairs: Pairs;
  readonly mark?: Marker;
  readonly validate?: (learner: Learner) => Promise<DevScores>;
}

export class Training {
  readonly #loop: TrainingLoop;

  constructor(
    private readonly learner: Learner,
    { pairs, mark, validate }: Lesson,
    settings: TrainingSettings,
    job: TrainingJob,
  ) {
    const { seed, batch_tokens, batch_size, select_by } = settings;
    const course: Course = {
      unit: 'tokens',
      plan: (epoch) => planEpoch(pairs, batch_tokens, new Random(seed, 'epoch', epoch), batch_size),
      step(rows, step, rate) {
        const batches = rows.map((own) => makeBatch(pairs, own, mark));
        const { loss, norm } = learner.train(batches, step, rate);
        return { measures: { loss }, norm, size: batches.reduce((count, batch) => count + tokensOf(batch), 0) };
      },
      validate: validate && ((): Promise<DevScores> => validate(learner)),
      isBetter(point, than) {
        if (select_by === 'last') return true;
        // Early in training BLEU can stay at 0, and on easy text at 100.
        if (select_by === 'bleu' && point.dev_bleu !== than.dev_bleu) return point.dev_bleu > than.dev_bleu;
        return point.dev_perplexity < than.dev_perplexity;
      },
    };
    this.#loop = new TrainingLoop(learner, course, settings, job);
  }

  /** Trains from `start`, or from the job's checkpoint if it has one. */
  run(start: Weights): Promise<Trained<CurvePoint>> {
    this.learner.restore(untrained(start));
    return this.#loop.run() as Promise<Trained<CurvePoint>>;
  }
}
