/** Adam (Kingma and Ba, 2015) with clipping by the global norm, and the learning rate's schedule. */
import { constant, type Tensor, type Update, type Values, Variable } from '../engine/graph.js';
import { add, apply, gather, integer, maximum, multiply, squaredNorm } from '../engine/ops.js';
import type { Parameters, Weighted } from './parameters.js';
import { Transfer } from './transfer.js';
import { mapValues } from './weights.js';

export interface Schedule {
  readonly learning_rate: number;
  readonly warmup: number;
  readonly decay: 'inverse-sqrt' | 'linear' | 'none';
}

export interface OptimizerSettings {
  readonly adam_beta1: number;
  readonly adam_beta2: number;
  readonly clip_norm: number;
}

const EPSILON = 1e-8;

/** For step 1, 2, ..., lastStep. */
export function learningRate(settings: Schedule, step: number, lastStep: number): number {
  const { learning_rate: peak, decay } = settings;
  // Otherwise a small corpus would be done with before the rate had risen.
  const warmup = Math.min(settings.warmup, Math.floor(lastStep / 3));
  if (step <= warmup) return (peak * step) / warmup;
  if (decay === 'inverse-sqrt') return peak * Math.sqrt(Math.max(warmup, 1) / step);
  return decay === 'linear' ? (peak * (lastStep + 1 - step)) / (lastStep - warmup) : peak;
}

export class Adam {
  readonly #moments: readonly Record<string, Variable>[];
  /** For the first and the second moments. */
  readonly transfers: readonly Transfer[];

  constructor(
    private readonly parameters: Parameters<Weighted>,
    private readonly settings: OptimizerSettings,
  ) {
    this.#moments = [1, 2].map(() => mapValues(parameters.variables, () => new Variable()));
    this.transfers = this.#moments.map((moments) => new Transfer(moments, parameters.network.weights));
  }

  /** The `pace` of step 1, 2, ...: the rate and epsilon, with the correction for moments that began at zero in them. */
  pace(rate: number, step: number): Values {
    const root = Math.sqrt(1 - this.settings.adam_beta2 ** step);
    return {
      shape: [2],
      data: Float32Array.of((rate * root) / (1 - this.settings.adam_beta1 ** step), EPSILON * root),
    };
  }

  /** The updates of one step, and the gradient's norm before clipping. `raw` is in the order of the variables. */
  descend(raw: readonly Tensor[], pace: Tensor): { updates: Update[]; norm: Tensor } {
    const { adam_beta1, adam_beta2, clip_norm } = this.settings;
    const variables = Object.entries(this.parameters.variables);
    const norm = apply(
      'Sqrt',
      raw.map(squaredNorm).reduce((a, b) => add(a, b)),
    );
    const shrink = multiply(apply('Reciprocal', maximum(norm, clip_norm)), clip_norm);
    const [stepSize, epsilon] = [0, 1].map((i) => gather(pace, integer(i)));
    const shared = { stepSize, beta1: constant(adam_beta1), beta2: constant(adam_beta2), epsilon };
    const updates = variables.map(([name, variable], i): Update => {
      const gradient = clip_norm > 0 ? multiply(raw[i], shrink) : raw[i];
      return { kind: 'adam', variable, moments: [this.#moments[0][name], this.#moments[1][name]], gradient, ...shared };
    });
    return { updates, norm };
  }
}
