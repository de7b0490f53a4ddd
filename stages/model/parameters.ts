/** A network's weights as engine variables, and the passes that read them. */
import {
  assign,
  type DType,
  type Engine,
  type Program,
  type Session,
  type Tensor,
  type Update,
  Variable,
} from '../engine/graph.js';
import { dropout } from '../engine/neural.js';
import { add, cast, integers } from '../engine/ops.js';
import type { Network, Pass } from './network.js';
import { Transfer } from './transfer.js';
import { mapValues, type Weights } from './weights.js';

export type Weighted = Pick<Network, 'weights'>;

export class Parameters<Owner extends Weighted = Network> {
  readonly variables: Readonly<Record<string, Variable>>;
  readonly transfer: Transfer;

  constructor(
    readonly network: Owner,
    readonly productType: DType,
  ) {
    this.variables = mapValues(network.weights, () => new Variable());
    this.transfer = new Transfer(this.variables, network.weights);
  }

  /** A session for programs that only read these weights. */
  load(engine: Engine, programs: readonly Program[], weights: Weights): Session {
    const session = engine.load([...programs, ...this.transfer.programs]);
    this.transfer.write(session, weights);
    return session;
  }

  /** A pass with no dropout. */
  pass(): Pass {
    const converted = mapValues(this.variables, (variable) => cast(variable.value, this.productType));
    return {
      productType: this.productType,
      weight: (name) => this.variables[name].value,
      productWeight: (name) => converted[name],
      dropout: (x) => x,
    };
  }

  /** What is dropped depends only on `seed` ([2] integers) and the place in the network, so a step can be repeated. */
  trainingPass(rate: number, seed: Tensor): Pass {
    if (rate === 0) return this.pass();
    let site = 0;
    return { ...this.pass(), dropout: (x) => dropout(x, rate, add(seed, integers([0, site++]))) };
  }

  /**
   * A pass for many small steps on weights that stay still. It reads copies in the product type, which are made by
   * the updates that `refresh` gives once the steps have been traced.
   */
  frozenPass(): { pass: Pass; refresh(): Update[] } {
    const live = this.pass();
    const copies = new Map<string, Variable>();
    const productWeight = (name: string): Tensor => {
      const copy = copies.get(name) ?? new Variable(this.productType);
      copies.set(name, copy);
      return copy.value;
    };
    return {
      pass: { ...live, productWeight },
      refresh: () => [...copies].map(([name, copy]) => assign(copy, live.productWeight(name))),
    };
  }
}
