import { assign, input, type Program, type Session, type Variable } from '../engine/graph.js';
import { mapValues, type WeightSpec, type Weights } from './weights.js';

/** The programs that copy a set of variables to and from JavaScript. */
export class Transfer {
  readonly #write: Program;
  readonly #read: Program;

  constructor(variables: Readonly<Record<string, Variable>>, specs: Readonly<Record<string, WeightSpec>>) {
    const inputs = mapValues(variables, (_, name) => input('float32', specs[name].shape.length));
    const updates = Object.entries(variables).map(([name, variable]) => assign(variable, inputs[name]));
    this.#write = { inputs, outputs: {}, updates };
    this.#read = { inputs: {}, outputs: mapValues(variables, (variable) => variable.value) };
  }

  get programs(): Program[] {
    return [this.#write, this.#read];
  }

  write(session: Session, weights: Weights): void {
    session.run(this.#write, weights);
  }

  read(session: Session): Weights {
    return session.run(this.#read, {}) as Weights;
  }
}
