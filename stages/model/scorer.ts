/** How likely a model finds given translations, under teacher forcing. */
import { InputError } from '../../runner/stage.js';
import { type Backend, input, type Program, type Session } from '../engine/graph.js';
import { projectedCrossEntropy } from '../engine/neural.js';
import { reshape } from '../engine/ops.js';
import { type Batch, batchesByLength, batchOf } from './batches.js';
import { encoderInputs, type Sources } from './context.js';
import { type Model, networkOf } from './folder.js';
import { outputLayer } from './network.js';
import { Parameters } from './parameters.js';
import type { Side } from './text.js';
import { END } from './vocabulary.js';

const BATCH_TOKENS = 3000;
/** A pair cannot be scored in parts, and attention's memory grows with the square of the length. */
const MOST_PIECES = 4096;

type Ids = ArrayLike<number>;

export class Scorer {
  readonly #program: Program<Exclude<keyof Batch, 'targeted'>, 'losses'>;
  readonly #session: Session;

  constructor(
    { engine, productType }: Backend,
    private readonly model: Model,
  ) {
    const network = networkOf(model.architecture);
    const parameters = new Parameters(network, productType);
    const pass = parameters.pass();
    const inputs = { source: input('int32', 2), previous: input('int32', 2), reference: input('int32', 2) };
    const states = network.decode(pass, network.encode(pass, inputs.source), inputs.previous);
    const output = outputLayer(network, pass.weight);
    const { crossEntropy } = projectedCrossEntropy(states, output, reshape(inputs.reference, [-1]), productType);
    this.#program = { inputs, outputs: { losses: crossEntropy } };
    this.#session = parameters.load(engine, [this.#program], model.weights);
  }

  /** The natural logarithm of each target's probability. Every sentence ends with END, which counts. */
  logProbabilities(sources: readonly Ids[], targets: readonly Ids[]): number[] {
    const lengths = sources.map(({ length }, row) => Math.max(length, targets[row].length));
    const scores: number[] = Array(sources.length).fill(0);
    for (const rows of batchesByLength(lengths, BATCH_TOKENS)) {
      const batch = batchOf(
        rows.map((row) => sources[row]),
        rows.map((row) => targets[row]),
      );
      const { data } = this.#session.run(this.#program, batch).losses;
      const [, width] = batch.reference.shape;
      for (const [i, row] of rows.entries()) {
        for (let at = 0; at < targets[row].length; at++) scores[row] -= data[i * width + at];
      }
    }
    return scores;
  }

  /** `path` and `before`, the number of its earlier lines, place an error. */
  sourcesOf({ source, context }: Sources, path: string, before: number): number[][] {
    return this.#piecesOf(source, 'source', path, before).flatMap((pieces, row) =>
      encoderInputs(this.model, [pieces], context?.[row]),
    );
  }

  targetsOf(lines: readonly string[], path: string, before: number): number[][] {
    return this.#piecesOf(lines, 'target', path, before).map((pieces) => [...this.model.vocabulary.idsOf(pieces), END]);
  }

  #piecesOf(lines: readonly string[], side: Side, path: string, before: number): string[][] {
    return lines.map((line, row) => {
      const pieces = this.model.text.toPieces(line, side);
      if (pieces.length <= MOST_PIECES) return pieces;
      const place = `${path}:${before + row + 1}`;
      throw new InputError(`${place} has ${pieces.length} pieces, past the limit of ${MOST_PIECES} for scoring.`);
    });
  }

  [Symbol.dispose](): void {
    this.#session.close();
  }
}
