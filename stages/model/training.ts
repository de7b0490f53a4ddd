/** The training loop: batches in order, scoring on dev, choice of the best weights, and checkpoints. */
import { setImmediate } from 'node:timers/promises';
import { InputError, type Job, type SettingValues } from '../../runner/stage.js';
import { Random } from '../random.js';
import { type Marker, makeBatch, type Pairs, planEpoch, tokensOf } from './batches.js';
import { loadCheckpoint, saveCheckpoint } from './checkpoint.js';
import { type Learner, type LearnerState, untrained } from './learner.js';
import { learningRate } from './optimizer.js';
import type { trainingSettings } from './settings.js';
import { meanOf, type Weights } from './weights.js';

export type TrainingSettings = SettingValues<ReturnType<typeof trainingSettings>>;
export type DevScores = { dev_bleu: number; dev_perplexity: number };
export type CurvePoint = { step: number; loss: number } & Partial<DevScores>;

export interface Lesson {
  readonly pairs: Pairs;
  readonly mark?: Marker;
  readonly validate?: (learner: Learner) => Promise<DevScores>;
}

interface History {
  step: number;
  /** Since the last point of the curve. */
  lossSum: number;
  tokens: number;
  curve: CurvePoint[];
  /** The place in `curve` of the weights to keep. */
  best: number;
}

interface Epoch {
  readonly number: number;
  /** For each step, the rows of each of its batches. */
  readonly steps: readonly number[][][];
}

export type TrainingJob = Pick<Job, 'checkpoint' | 'signal' | 'progress' | 'warn' | 'provenance'>;

/** Checkpoints are at least this far apart, and further for a model so large that they would take 2% of the time. */
const CHECKPOINT_MS = 30_000;

function isBetter(point: CurvePoint, than: CurvePoint | undefined, by: TrainingSettings['select_by']): boolean {
  if (!than || by === 'last' || point.dev_bleu === undefined) return true;
  // Early in training BLEU can stay at 0, and on easy text at 100.
  if (by === 'bleu' && point.dev_bleu !== than.dev_bleu) return point.dev_bleu > Number(than.dev_bleu);
  return Number(point.dev_perplexity) < Number(than.dev_perplexity);
}

export class Training {
  #history: History = { step: 0, lossSum: 0, tokens: 0, curve: [], best: -1 };
  #bestWeights: Weights = {};
  /** At the last `average` scorings. */
  #recentWeights: Weights[] = [];
  #epoch: Epoch;
  #nextCheckpoint = performance.now() + CHECKPOINT_MS;
  readonly #lastStep: number;
  /** Of this attempt's steps alone. */
  readonly #spent = { tokens: 0, seconds: 0 };

  constructor(
    private readonly learner: Learner,
    private readonly lesson: Lesson,
    private readonly settings: TrainingSettings,
    private readonly job: TrainingJob,
  ) {
    this.#epoch = this.#plan(1);
    this.#lastStep = Math.min(settings.epochs * this.#epoch.steps.length, settings.max_steps ?? Infinity);
  }

  /** Trains from `start`, or from the job's checkpoint if it has one. */
  async run(start: Weights): Promise<{ weights: Weights; steps: number; best: CurvePoint; curve: CurvePoint[] }> {
    await this.#resume(start);
    const { patience = Infinity, validate_every = this.#epoch.steps.length } = this.settings;
    const history = this.#history;
    while (history.step < this.#lastStep && history.curve.length - 1 - history.best < patience) {
      this.#step();
      if (history.step % validate_every === 0 || history.step === this.#lastStep) await this.#score();
      // A step never yields, so this is the signal handler's only chance to run.
      await setImmediate();
      if (this.job.signal.aborted || performance.now() > this.#nextCheckpoint) await this.#save();
      this.job.signal.throwIfAborted();
    }
    this.job.provenance({ tokens_per_second: this.#speed() });
    return { weights: this.#bestWeights, steps: history.step, best: history.curve[history.best], curve: history.curve };
  }

  #plan(number: number): Epoch {
    const random = new Random(this.settings.seed, 'epoch', number);
    const batches = planEpoch(this.lesson.pairs, this.settings.batch_tokens, random);
    const steps: number[][][] = [];
    for (let at = 0; at < batches.length; at += this.settings.accumulate)
      steps.push(batches.slice(at, at + this.settings.accumulate));
    return { number, steps };
  }

  #speed(): number {
    return Math.round(this.#spent.tokens / this.#spent.seconds) || 0;
  }

  #step(): void {
    const began = performance.now();
    const history = this.#history;
    const perEpoch = this.#epoch.steps.length;
    const epoch = Math.floor(history.step / perEpoch) + 1;
    if (epoch !== this.#epoch.number) this.#epoch = this.#plan(epoch);
    const { pairs, mark } = this.lesson;
    const batches = this.#epoch.steps[history.step % perEpoch].map((rows) => makeBatch(pairs, rows, mark));
    const step = ++history.step;

    const { loss, norm } = this.learner.train(batches, step, learningRate(this.settings, step, this.#lastStep));
    if (!Number.isFinite(loss + norm)) {
      throw new InputError(`The loss or its gradient is not finite at step ${step}. Try a lower learning_rate.`);
    }
    const tokens = batches.reduce((count, batch) => count + tokensOf(batch), 0);
    history.lossSum += loss * tokens;
    history.tokens += tokens;
    this.#spent.tokens += tokens;
    this.#spent.seconds += (performance.now() - began) / 1000;
    const speed = this.#speed().toLocaleString('en');
    const detail = `step ${step} of ${this.#lastStep}, loss ${(history.lossSum / history.tokens).toFixed(3)}, ${speed} tokens/s`;
    this.job.progress({ done: step, total: this.#lastStep, detail });
  }

  async #score(): Promise<void> {
    const history = this.#history;
    const present = this.learner.weights;
    this.#recentWeights = [...this.#recentWeights, present].slice(-this.settings.average);
    const candidate = meanOf(this.#recentWeights);
    this.learner.weights = candidate;
    const point = {
      step: history.step,
      loss: history.lossSum / history.tokens,
      ...(await this.lesson.validate?.(this.learner)),
    };
    this.learner.weights = present;
    if (isBetter(point, history.curve[history.best], this.settings.select_by)) {
      history.best = history.curve.length;
      this.#bestWeights = candidate;
    }
    history.curve.push(point);
    history.lossSum = history.tokens = 0;
    console.log(
      Object.entries(point)
        .map(([name, value]) => `${name} ${Number(value.toFixed(3))}`)
        .join(', '),
    );
  }

  async #save(): Promise<void> {
    const began = performance.now();
    const recent = this.#recentWeights.map((weights, i) => [`recent-${i}`, weights]);
    const sets = { ...this.learner.save(), best: this.#bestWeights, ...Object.fromEntries(recent) };
    await saveCheckpoint(this.job.checkpoint, { state: this.#history, sets });
    this.#nextCheckpoint = performance.now() + Math.max(CHECKPOINT_MS, 50 * (performance.now() - began));
    console.log(`saved a checkpoint at step ${this.#history.step}`);
  }

  async #resume(start: Weights): Promise<void> {
    const checkpoint = await loadCheckpoint<History>(this.job.checkpoint, this.job.warn);
    this.learner.restore((checkpoint?.sets as LearnerState | undefined) ?? untrained(start));
    if (!checkpoint) return;
    this.#history = checkpoint.state;
    this.#bestWeights = checkpoint.sets.best ?? {};
    this.#recentWeights = Object.keys(checkpoint.sets)
      .filter((set) => set.startsWith('recent-'))
      .map((set) => checkpoint.sets[set]);
    console.log(`resumed from step ${this.#history.step}`);
  }
}
