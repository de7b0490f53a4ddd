import type { Backend } from '../engine/graph.js';
import type { Random } from '../random.js';
import { Decoder } from './decoder.js';
import { type Model, networkOf } from './folder.js';
import { Parameters } from './parameters.js';
import type { Stepper } from './search.js';

/** A model that searches with this beam, or draws samples, but does not learn. */
export function frozenModel(
  { engine, productType }: Backend,
  model: Model,
  beam: number | 'sample',
): Disposable & { stepper(randoms?: readonly Random[]): Stepper } {
  const parameters = new Parameters(networkOf(model.architecture), productType);
  const decoder = new Decoder(parameters, beam);
  const session = parameters.load(engine, decoder.programs, model.weights);
  return { stepper: (randoms) => decoder.on(session, randoms), [Symbol.dispose]: () => session.close() };
}
