import type { DType, Engine } from '../engine/graph.js';
import { Decoder } from '../model/decoder.js';
import { type Model, networkOf } from '../model/folder.js';
import { Parameters } from '../model/parameters.js';
import type { Player } from './episodes.js';

/** A model that plays but does not learn. */
export function frozenActor(
  { engine, productType }: { engine: Engine; productType: DType },
  model: Model,
  decoding: 'greedy' | 'sample',
): Pick<Player, 'stepper'> & { close(): void } {
  const parameters = new Parameters(networkOf(model.architecture), productType);
  const decoder = new Decoder(parameters, decoding === 'greedy' ? 1 : 'sample');
  const session = engine.load([...parameters.transfer.programs, ...decoder.programs]);
  parameters.transfer.write(session, model.weights);
  return { stepper: (randoms) => decoder.on(session, randoms), close: () => session.close() };
}
