/** The traced steps of decoding. What the network remembers stays with the engine between steps. */
import {
  assign,
  constant,
  input,
  type Program,
  type Session,
  type Tensor,
  type Update,
  type Values,
  Variable,
} from '../engine/graph.js';
import { softmax } from '../engine/neural.js';
import { add, addBias, cast, gather, matMul, multiply, range, where } from '../engine/ops.js';
import type { Random } from '../random.js';
import { type Choice, drawToken, likeliestTokens } from './choice.js';
import { NEVER } from './layers.js';
import { outputLayer } from './network.js';
import type { Parameters } from './parameters.js';
import type { Candidates, Stepper } from './search.js';
import { padded } from './sentences.js';
import { END, PAD, START } from './vocabulary.js';

function vector(values: readonly number[]): Values<Int32Array> {
  return { shape: [values.length], data: Int32Array.from(values) };
}

function store(variables: readonly Variable[], values: readonly Tensor[]): Update[] {
  return variables.map((variable, i) => assign(variable, values[i]));
}

export class Decoder {
  readonly #refresh: Program;
  readonly #start: Program<'source' | 'previous' | 'draws', keyof Choice>;
  readonly #advance: Program<'previous' | 'parents' | 'position' | 'draws', keyof Choice>;
  readonly #narrow: Program<'sentences', never>;

  /** For a search with this beam; with `sample`, for a beam of 1 whose tokens are drawn. */
  constructor(parameters: Parameters, beam: number | 'sample') {
    const { network } = parameters;
    const { pass, refresh } = parameters.frozenPass();
    const [size] = network.weights[network.output.embeddings].shape;
    const { embeddings, bias } = outputLayer(network, pass.productWeight);
    const draws = input('float32', 2);
    /** Chooses each hypothesis's next tokens. A search takes none below `lowest`; sampling bans only padding. */
    const choose = (states: Tensor, lowest: number): Choice => {
      const ban = multiply(where(range(size), 'Less', beam === 'sample' ? PAD + 1 : lowest, pass.productType), NEVER);
      const products = matMul(cast(states, pass.productType), embeddings, { transposeB: true });
      const probabilities = softmax(cast(addBias(products, bias ? add(bias, ban) : ban), 'float32'));
      if (beam === 'sample') return drawToken(probabilities, size, draws);
      // One more than the beam, since one of them may be END.
      return likeliestTokens(probabilities, size, beam === 1 ? 1 : beam + 1);
    };

    const source = input('int32', 2);
    const previous = input('int32', 2);
    const encoded = network.encode(pass, source);
    const first = network.step(pass, { memory: encoded, cache: [] }, previous, constant([0], 'int32'));
    const memory = encoded.map((tensor) => new Variable(tensor.dtype));
    const cache = first.cache.map((tensor) => new Variable(tensor.dtype));
    this.#start = {
      inputs: { source, previous, draws },
      // The special tokens have the lowest ids, END last of them. A translation cannot start with it.
      outputs: choose(first.states, END + 1),
      updates: [...store(memory, encoded), ...store(cache, first.cache)],
    };

    const parents = input('int32', 1);
    const position = input('int32', 1);
    const state = { memory: memory.map(({ value }) => value), cache: cache.map(({ value }) => gather(value, parents)) };
    const next = network.step(pass, state, previous, position);
    this.#advance = {
      inputs: { previous, parents, position, draws },
      outputs: choose(next.states, END),
      updates: store(cache, next.cache),
    };

    const sentences = input('int32', 1);
    const kept = state.memory.map((tensor) => gather(tensor, sentences));
    this.#narrow = { inputs: { sentences }, outputs: {}, updates: store(memory, kept) };
    this.#refresh = { inputs: {}, outputs: {}, updates: refresh() };
  }

  get programs(): Program[] {
    return [this.#refresh, this.#start, this.#advance, this.#narrow];
  }

  /** Decodes with the weights that the session holds now. Sampling takes one source of numbers for each sentence. */
  on(session: Session, randoms: readonly Random[] = []): Stepper {
    session.run(this.#refresh, {});
    let present = randoms;
    const draw = (): Values => ({
      shape: [present.length, 1],
      data: Float32Array.from(present, (random) => 1 - random.float()),
    });
    const candidates = ({ probabilities, tokens }: Record<keyof Choice, Values>): Candidates => ({
      count: tokens.shape[1],
      probabilities: probabilities.data,
      tokens: tokens.data,
    });
    return {
      start: (sources) => {
        const previous = { shape: [sources.length, 1], data: new Int32Array(sources.length).fill(START) };
        return candidates(session.run(this.#start, { source: padded(sources), previous, draws: draw() }));
      },
      advance: (tokens, parents, beams, position) => {
        const previous = { ...vector(tokens), shape: [tokens.length / beams, beams] };
        const inputs = { previous, parents: vector(parents), position: vector([position]), draws: draw() };
        return candidates(session.run(this.#advance, inputs));
      },
      narrow: (sentences) => {
        present = sentences.flatMap((sentence) => present[sentence] ?? []);
        session.run(this.#narrow, { sentences: vector(sentences) });
      },
    };
  }
}
