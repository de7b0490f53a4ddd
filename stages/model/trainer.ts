/** Any weights on an engine, with a loss and an optimizer: takes steps, and gives up or takes back its state. */
import type { Engine, Program, Session, Values } from '../engine/graph.js';
import { Random } from '../random.js';
import type { WeightSets } from './checkpoint.js';
import type { Trainee } from './loop.js';
import { Adam, type OptimizerSettings } from './optimizer.js';
import type { Parameters, Weighted } from './parameters.js';
import { type LossTrace, type TrainingSteps, traceTraining } from './steps.js';
import type { Transfer } from './transfer.js';
import { mapValues, type Weights } from './weights.js';

export interface TrainerSettings extends OptimizerSettings {
  readonly dropout: number;
  /** The most batches in a step. Default: 1. */
  readonly accumulate?: number;
  readonly seed: number;
}

export interface Loss<Batch> {
  readonly trace: LossTrace<keyof Batch & string>;
  /** How many terms the loss is a mean of. It weighs the batches of one step against each other. */
  sizeOf(batch: Batch): number;
}

/** From before the update. */
export interface Descent {
  readonly loss: number;
  /** The gradient's, before clipping. */
  readonly norm: number;
  /** For each batch, all that the loss's trace gives. */
  readonly outputs: readonly Record<string, Values>[];
}

/** The state before the first step. */
export function untrained(weights: Weights): WeightSets {
  const zeros = mapValues(weights, ({ shape, data }) => ({ shape, data: new Float32Array(data.length) }));
  return { weights, mean: zeros, square: zeros };
}

export class Trainer<Batch extends Record<keyof Batch, Values>> implements Trainee {
  /** Also runs the `others` programs, which read the same weights. */
  readonly session: Session;
  readonly #adam: Adam;
  readonly #training: TrainingSteps;
  readonly #transfers: Readonly<Record<string, Transfer>>;

  constructor(
    engine: Engine,
    parameters: Parameters<Weighted>,
    private readonly loss: Loss<Batch>,
    private readonly settings: TrainerSettings,
    others: readonly Program[] = [],
  ) {
    this.#adam = new Adam(parameters, settings);
    this.#training = traceTraining(parameters, this.#adam, loss.trace, settings);
    const [mean, square] = this.#adam.transfers;
    this.#transfers = { weights: parameters.transfer, mean, square };
    const transfers = Object.values(this.#transfers).flatMap((transfer) => transfer.programs);
    this.session = engine.load([...Object.values(this.#training), ...others, ...transfers]);
  }

  /** Step 1, 2, ... on up to `accumulate` batches. */
  train(batches: readonly Batch[], step: number, rate: number): Descent {
    const { before, batch: program, after } = this.#training;
    const random = new Random(this.settings.seed, 'dropout', step);
    const pace = this.#adam.pace(rate, step);
    const size = batches.reduce((count, batch) => count + this.loss.sizeOf(batch), 0);
    if (before) this.session.run(before, {});
    let loss = 0;
    const outputs = batches.map((batch) => {
      const seed = { shape: [2], data: Int32Array.of(random.below(2 ** 30), random.below(2 ** 30)) };
      const share = this.loss.sizeOf(batch) / size;
      const result = this.session.run(program, {
        ...batch,
        seed,
        pace,
        share: { shape: [], data: Float32Array.of(share) },
      });
      loss += share * result.loss.data[0];
      return result;
    });
    const { norm } = after ? this.session.run(after, { pace }) : outputs[0];
    return { loss, norm: norm.data[0], outputs };
  }

  set weights(weights: Weights) {
    this.#transfers.weights.write(this.session, weights);
  }

  get weights(): Weights {
    return this.#transfers.weights.read(this.session);
  }

  save(): WeightSets {
    return mapValues(this.#transfers, (transfer) => transfer.read(this.session));
  }

  restore(sets: WeightSets): void {
    for (const [set, transfer] of Object.entries(this.#transfers)) transfer.write(this.session, sets[set]);
  }

  [Symbol.dispose](): void {
    this.session.close();
  }
}
