/** The loop of every training: steps in order, scoring on dev, choice of the best weights, and checkpoints. */
import { setImmediate } from 'node:timers/promises';
import { InputError, type Job } from '../../runner/stage.js';
import { loadCheckpoint, saveCheckpoint, type WeightSets } from './checkpoint.js';
import { learningRate, type Schedule } from './optimizer.js';
import { mapValues, meanOf, type Weights } from './weights.js';

export type Measures = Readonly<Record<string, number>>;

/** One scoring: its `step`, the mean of each measure since the last one, and the scores on dev. */
export type Point = Measures;

/** What is trained. */
export interface Trainee {
  /** Those that are scored, averaged and kept. */
  weights: Weights;
  /** All that a step changes. No set may be named `best` or `recent-...`. */
  save(): WeightSets;
  restore(sets: WeightSets): void;
}

export interface StepResult {
  /** Such as `loss`. Each is a mean over the step's `size` units. */
  readonly measures: Measures;
  readonly size: number;
  /** Of the gradient. */
  readonly norm: number;
}

/** What it is trained on. For an exact resumption, each answer must follow from its arguments and the trainee alone. */
export interface Course {
  /** What a step's `size` counts. */
  readonly unit: 'tokens' | 'sentences';
  /** The rows of each batch of epoch 1, 2, ... Every epoch has equally many batches. */
  plan(epoch: number): number[][];
  /** Takes step 1, 2, ... on up to `accumulate` batches. */
  step(batches: readonly number[][], step: number, rate: number): StepResult | Promise<StepResult>;
  validate?(): Measures | Promise<Measures>;
  /** Without it, or without `validate`, the last weights are kept. */
  isBetter?(point: Point, than: Point): boolean;
}

export interface LoopSettings extends Schedule {
  readonly epochs: number;
  readonly max_steps?: number;
  readonly accumulate?: number;
  readonly validate_every?: number;
  readonly patience?: number;
  readonly average?: number;
}

export interface Trained<P = Point> {
  readonly weights: Weights;
  readonly steps: number;
  readonly best: P;
  readonly curve: P[];
}

export type TrainingJob = Pick<Job, 'checkpoint' | 'signal' | 'progress' | 'warn' | 'provenance'>;

interface History {
  step: number;
  /** Since the last point of the curve: each measure times its step's size, and the sizes. */
  sums: Record<string, number>;
  size: number;
  curve: Point[];
  /** The place in `curve` of the weights to keep. */
  best: number;
}

/** The checkpoints of the first release measured only the loss. */
type SavedHistory = History | (Omit<History, 'sums' | 'size'> & { lossSum: number; tokens: number });

/** Checkpoints are at least this far apart, and further for a model so large that they would take 2% of the time. */
const CHECKPOINT_MS = 30_000;

function inWords(measures: Measures, digits: (value: number) => number | string): string {
  return Object.entries(measures)
    .map(([name, value]) => `${name} ${digits(value)}`)
    .join(', ');
}

export class TrainingLoop {
  #history: History = { step: 0, sums: {}, size: 0, curve: [], best: -1 };
  #bestWeights: Weights = {};
  /** At the last `average` scorings. */
  #recentWeights: Weights[] = [];
  #epoch: { readonly number: number; readonly batches: readonly number[][] };
  #nextCheckpoint = performance.now() + CHECKPOINT_MS;
  readonly #stepsPerEpoch: number;
  readonly #lastStep: number;
  /** Of this attempt's steps alone. */
  readonly #spent = { size: 0, seconds: 0 };

  constructor(
    private readonly trainee: Trainee,
    private readonly course: Course,
    private readonly settings: LoopSettings,
    private readonly job: TrainingJob,
  ) {
    this.#epoch = { number: 1, batches: course.plan(1) };
    this.#stepsPerEpoch = Math.ceil(this.#epoch.batches.length / (settings.accumulate ?? 1));
    this.#lastStep = Math.min(settings.epochs * this.#stepsPerEpoch, settings.max_steps ?? Infinity);
  }

  /** Trains from the trainee's present state, or from the job's checkpoint if it has one. */
  async run(): Promise<Trained> {
    await this.#resume();
    const { patience = Infinity, validate_every = this.#stepsPerEpoch } = this.settings;
    const history = this.#history;
    while (history.step < this.#lastStep && history.curve.length - 1 - history.best < patience) {
      await this.#step();
      if (history.step % validate_every === 0 || history.step === this.#lastStep) await this.#score();
      // A step need never yield, so this may be the signal handler's only chance to run.
      await setImmediate();
      if (this.job.signal.aborted || performance.now() > this.#nextCheckpoint) await this.#save();
      this.job.signal.throwIfAborted();
    }
    this.job.provenance({ [`${this.course.unit}_per_second`]: this.#speed() });
    return { weights: this.#bestWeights, steps: history.step, best: history.curve[history.best], curve: history.curve };
  }

  #speed(): number {
    return Math.round(this.#spent.size / this.#spent.seconds) || 0;
  }

  #means(): Measures {
    return mapValues(this.#history.sums, (sum) => sum / this.#history.size);
  }

  async #step(): Promise<void> {
    const began = performance.now();
    const history = this.#history;
    const { accumulate = 1 } = this.settings;
    const number = Math.floor(history.step / this.#stepsPerEpoch) + 1;
    if (number !== this.#epoch.number) this.#epoch = { number, batches: this.course.plan(number) };
    const first = (history.step % this.#stepsPerEpoch) * accumulate;
    const batches = this.#epoch.batches.slice(first, first + accumulate);
    const step = ++history.step;

    const rate = learningRate(this.settings, step, this.#lastStep);
    const { measures, size, norm } = await this.course.step(batches, step, rate);
    if (![norm, ...Object.values(measures)].every(Number.isFinite)) {
      throw new InputError(`The loss or its gradient is not finite at step ${step}. Try a lower learning_rate.`);
    }
    for (const [name, value] of Object.entries(measures)) history.sums[name] = (history.sums[name] ?? 0) + value * size;
    history.size += size;
    this.#spent.size += size;
    this.#spent.seconds += (performance.now() - began) / 1000;
    const means = inWords(this.#means(), (value) => value.toFixed(3));
    const speed = `${this.#speed().toLocaleString('en')} ${this.course.unit}/s`;
    this.job.progress({
      done: step,
      total: this.#lastStep,
      detail: `step ${step} of ${this.#lastStep}, ${means}, ${speed}`,
    });
  }

  async #score(): Promise<void> {
    const { trainee, course } = this;
    const history = this.#history;
    const present = trainee.weights;
    this.#recentWeights = [...this.#recentWeights, present].slice(-(this.settings.average ?? 1));
    const candidate = meanOf(this.#recentWeights);
    trainee.weights = candidate;
    const point = { step: history.step, ...this.#means(), ...(await course.validate?.()) };
    trainee.weights = present;
    const best = history.curve[history.best];
    if (!best || !course.validate || (course.isBetter?.(point, best) ?? true)) {
      history.best = history.curve.length;
      this.#bestWeights = candidate;
    }
    history.curve.push(point);
    history.sums = {};
    history.size = 0;
    console.log(inWords(point, (value) => Number(value.toFixed(3))));
  }

  async #save(): Promise<void> {
    const began = performance.now();
    const recent = this.#recentWeights.map((weights, i) => [`recent-${i}`, weights]);
    const sets = { ...this.trainee.save(), best: this.#bestWeights, ...Object.fromEntries(recent) };
    await saveCheckpoint(this.job.checkpoint, { state: this.#history, sets });
    this.#nextCheckpoint = performance.now() + Math.max(CHECKPOINT_MS, 50 * (performance.now() - began));
    console.log(`saved a checkpoint at step ${this.#history.step}`);
  }

  async #resume(): Promise<void> {
    const checkpoint = await loadCheckpoint<SavedHistory>(this.job.checkpoint, this.job.warn);
    if (!checkpoint) return;
    const { state, sets } = checkpoint;
    this.trainee.restore(sets);
    this.#history = 'sums' in state ? state : { ...state, sums: { loss: state.lossSum }, size: state.tokens };
    this.#bestWeights = sets.best ?? {};
    this.#recentWeights = Object.keys(sets)
      .filter((set) => set.startsWith('recent-'))
      .map((set) => sets[set]);
    console.log(`resumed from step ${this.#history.step}`);
  }
}
