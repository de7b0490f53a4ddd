/** A model on an engine, with its optimizer: takes steps, scores itself, and gives up or takes back its state. */
import type { DType, Engine, Session } from '../engine/graph.js';
import { Random } from '../random.js';
import { type Batch, tokensOf } from './batches.js';
import { Decoder } from './decoder.js';
import type { Objective } from './loss.js';
import type { Network } from './network.js';
import { Adam, type OptimizerSettings } from './optimizer.js';
import { Parameters } from './parameters.js';
import type { Stepper } from './search.js';
import { type ScoringStep, type TrainingSteps, traceLoss, traceTraining } from './steps.js';
import { mapValues, type Transfer, type Weights } from './weights.js';

export type LearnerState = Readonly<Record<'weights' | 'mean' | 'square', Weights>>;

export interface LearnerSettings extends OptimizerSettings {
  readonly dropout: number;
  /** The most batches in a step. */
  readonly accumulate: number;
  readonly seed: number;
}

/** The state before the first step. */
export function untrained(weights: Weights): LearnerState {
  const zeros = mapValues(weights, ({ shape, data }) => ({ shape, data: new Float32Array(data.length) }));
  return { weights, mean: zeros, square: zeros };
}

export class Learner {
  readonly #adam: Adam;
  readonly #training: TrainingSteps;
  readonly #scoring: ScoringStep;
  readonly #decoder: Decoder;
  readonly #sampler: Decoder;
  readonly #transfers: Readonly<Record<keyof LearnerState, Transfer>>;
  readonly #session: Session;

  constructor(
    { engine, productType }: { engine: Engine; productType: DType },
    network: Network,
    objective: Objective,
    private readonly settings: LearnerSettings,
  ) {
    const parameters = new Parameters(network, productType);
    this.#adam = new Adam(parameters, settings);
    this.#training = traceTraining(parameters, this.#adam, objective, settings);
    this.#scoring = traceLoss(network, parameters.pass(), { labelSmoothing: 0 });
    this.#decoder = new Decoder(parameters, 1);
    this.#sampler = new Decoder(parameters, 'sample');
    const [mean, square] = this.#adam.transfers;
    this.#transfers = { weights: parameters.transfer, mean, square };
    const transfers = Object.values(this.#transfers).flatMap((transfer) => transfer.programs);
    this.#session = engine.load([
      ...Object.values(this.#training),
      this.#scoring,
      ...this.#decoder.programs,
      ...(objective.policy ? this.#sampler.programs : []),
      ...transfers,
    ]);
  }

  /** Step 1, 2, ... on up to `accumulate` batches. Returns the loss and the gradient's norm, from before the update. */
  train(batches: readonly Batch[], step: number, rate: number): { loss: number; norm: number } {
    const { before, batch: program, after } = this.#training;
    const random = new Random(this.settings.seed, 'dropout', step);
    const pace = this.#adam.pace(rate, step);
    const tokens = batches.reduce((count, batch) => count + tokensOf(batch), 0);
    if (before) this.#session.run(before, {});
    let loss = 0;
    const results = batches.map((batch) => {
      const seed = { shape: [2], data: Int32Array.of(random.below(2 ** 30), random.below(2 ** 30)) };
      const share = tokensOf(batch) / tokens;
      const result = this.#session.run(program, {
        ...batch,
        seed,
        pace,
        share: { shape: [], data: Float32Array.of(share) },
      });
      loss += share * result.loss.data[0];
      return result;
    });
    const { norm } = after ? this.#session.run(after, { pace }) : results[0];
    return { loss, norm: norm.data[0] };
  }

  /** The mean over the batch's target tokens, with no dropout or smoothing. */
  crossEntropy(batch: Batch): number {
    return this.#session.run(this.#scoring, batch).crossEntropy.data[0];
  }

  /** For greedy search with the present weights. */
  stepper(): Stepper {
    return this.#decoder.on(this.#session);
  }

  /** For drawing from the present weights, with one source of numbers for each sentence. Needs a `policy` objective. */
  sampler(randoms: readonly Random[]): Stepper {
    return this.#sampler.on(this.#session, randoms);
  }

  set weights(weights: Weights) {
    this.#transfers.weights.write(this.#session, weights);
  }

  get weights(): Weights {
    return this.#transfers.weights.read(this.#session);
  }

  save(): LearnerState {
    return mapValues(this.#transfers, (transfer) => transfer.read(this.#session)) as LearnerState;
  }

  restore(state: LearnerState): void {
    for (const set of ['weights', 'mean', 'square'] as const) this.#transfers[set].write(this.#session, state[set]);
  }

  close(): void {
    this.#session.close();
  }
}
