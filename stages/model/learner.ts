/** A translation model in training, which can also score itself, search and draw samples. */
import type { Backend } from '../engine/graph.js';
import type { Random } from '../random.js';
import { type Batch, tokensOf } from './batches.js';
import { Decoder } from './decoder.js';
import type { Objective } from './loss.js';
import type { Network } from './network.js';
import { Parameters } from './parameters.js';
import type { Stepper } from './search.js';
import { type ScoringStep, traceLoss } from './steps.js';
import { type Loss, Trainer, type TrainerSettings } from './trainer.js';

export class Learner extends Trainer<Batch> {
  readonly #scoring: ScoringStep;
  readonly #decoder: Decoder;
  readonly #sampler: Decoder;

  constructor({ engine, productType }: Backend, network: Network, objective: Objective, settings: TrainerSettings) {
    const parameters = new Parameters(network, productType);
    const scoring = traceLoss(network, parameters.pass(), { labelSmoothing: 0 });
    const decoder = new Decoder(parameters, 1);
    const sampler = new Decoder(parameters, 'sample');
    const loss: Loss<Batch> = {
      trace(pass) {
        const { inputs, outputs } = traceLoss(network, pass, objective);
        return { inputs, outputs: { loss: outputs.loss } };
      },
      sizeOf: tokensOf,
    };
    const others = [scoring, ...decoder.programs, ...(objective.policy ? sampler.programs : [])];
    super(engine, parameters, loss, settings, others);
    this.#scoring = scoring;
    this.#decoder = decoder;
    this.#sampler = sampler;
  }

  /** The mean over the batch's target tokens, with no dropout or smoothing. */
  crossEntropy(batch: Batch): number {
    return this.session.run(this.#scoring, batch).crossEntropy.data[0];
  }

  /** For greedy search with the present weights. */
  stepper(): Stepper {
    return this.#decoder.on(this.session);
  }

  /** For drawing from the present weights, with one source of numbers for each sentence. Needs a `policy` objective. */
  sampler(randoms: readonly Random[]): Stepper {
    return this.#sampler.on(this.session, randoms);
  }
}
