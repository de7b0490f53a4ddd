/**
 * A bidirectional LSTM encoder and an LSTM decoder with global attention and input feeding. Equation numbers are those
 * of Luong, Pham and Manning (2015), "Effective Approaches to Attention-based Neural Machine Translation".
 */
import type { Tensor } from '../engine/graph.js';
import { softmax } from '../engine/neural.js';
import {
  add,
  batchMatMul,
  cast,
  concat,
  fill,
  gather,
  integer,
  matMul,
  multiply,
  reshape,
  reverse,
  sigmoid,
  sizeOf,
  split,
  subtract,
  tanh,
  transpose,
  where,
  zerosLike,
} from '../engine/ops.js';
import { scan } from '../engine/scan.js';
import { linear, paddingMask } from './layers.js';
import type { DecoderState, Network, Pass } from './network.js';
import { PAD } from './vocabulary.js';
import { mapValues, type WeightSpec } from './weights.js';

export interface RnnShape {
  readonly vocabulary: number;
  readonly embedding: number;
  /** Of the decoder's state. Each direction of the encoder has half of it. */
  readonly width: number;
}

function weightsOf({ vocabulary, embedding, width }: RnnShape): Record<string, WeightSpec> {
  const lstm = (name: string, size: number): Record<string, number[]> => ({
    [`${name}.input.weight`]: [embedding, 4 * size],
    [`${name}.input.bias`]: [4 * size],
    [`${name}.state`]: [size, 4 * size],
  });
  const shapes = {
    'encoder.embedding': [vocabulary, embedding],
    ...lstm('encoder.forward', width / 2),
    ...lstm('encoder.backward', width / 2),
    'decoder.embedding': [vocabulary, embedding],
    ...lstm('decoder', width),
    'decoder.feed': [width, 4 * width],
    'attention.key': [width, width],
    'attention.context': [width, width],
    'attention.state': [width, width],
    'output.weight': [vocabulary, width],
    'output.bias': [vocabulary],
  };
  return mapValues(shapes, (shape) => ({ shape, start: { bound: 0.1 } }));
}

/** x times a weight, in float32. */
function times(pass: Pass, x: Tensor, name: string): Tensor {
  return cast(matMul(cast(x, pass.productType), pass.productWeight(name)), 'float32');
}

/** gates: [rows, 4 * size], in the order input, forget, candidate, output. Returns the new state and cell. */
function lstmCell(gates: Tensor, cell: Tensor): Tensor[] {
  const [input, forget, candidate, output] = split(gates, 4, 1);
  const next = add(multiply(sigmoid(forget), cell), multiply(sigmoid(input), tanh(candidate)));
  return [multiply(sigmoid(output), tanh(next)), next];
}

export class Rnn implements Network {
  readonly weights: Readonly<Record<string, WeightSpec>>;
  readonly output = { embeddings: 'output.weight', bias: 'output.bias' };

  constructor(private readonly shape: RnnShape) {
    this.weights = weightsOf(shape);
  }

  /** The memory is the source's mask, its keys and values, and the decoder's first state and cell. */
  encode(pass: Pass, source: Tensor): Tensor[] {
    const sentences = sizeOf(source, 0);
    const ids = transpose(source, [1, 0]);
    const forward = this.#read(pass, 'encoder.forward', ids);
    const backward = this.#read(pass, 'encoder.backward', reverse(ids));
    const states = cast(concat([forward.outputs[0], reverse(backward.outputs[0])], 2), pass.productType);
    const values = transpose(states, [1, 0, 2]);
    // The "general" score of section 3.1, with the product that does not change over time taken once.
    const keys = matMul(reshape(values, [-1, this.shape.width]), pass.productWeight('attention.key'));
    const start = forward.state.map((half, i) => concat([half, backward.state[i]], 1));
    const mask = reshape(paddingMask(source), [sentences, 1, -1]);
    return [mask, reshape(keys, [sentences, -1, this.shape.width]), values, ...start];
  }

  decode(pass: Pass, memory: readonly Tensor[], previous: Tensor): Tensor {
    const { width } = this.shape;
    const gates = this.#inputGates(pass, 'decoder', transpose(previous, [1, 0]));
    // Drawn for all positions at once: inside the loop, each would get the same draw.
    const ones = fill([multiply(sizeOf(previous, 0), sizeOf(previous, 1)), width], 1);
    const kept = reshape(pass.dropout(ones), [sizeOf(previous, 1), -1, width]);
    const { outputs } = scan(
      (state, inputs) => {
        const [hidden, cell, attentional] = this.#advance(pass, memory, state, inputs[0]);
        const output = multiply(attentional, inputs[1]);
        return { state: [hidden, cell, output], outputs: [output] };
      },
      this.#firstState(memory),
      [gates, kept],
    );
    return reshape(transpose(outputs[0], [1, 0, 2]), [-1, width]);
  }

  step(pass: Pass, { memory, cache }: DecoderState, previous: Tensor): { states: Tensor; cache: Tensor[] } {
    const gates = reshape(this.#inputGates(pass, 'decoder', previous), [-1, 4 * this.shape.width]);
    const next = this.#advance(pass, memory, cache.length > 0 ? cache : this.#firstState(memory), gates);
    return { states: next[2], cache: next };
  }

  /** The state, the cell, and the attentional vector that is fed back. */
  #firstState([, , , hidden, cell]: readonly Tensor[]): Tensor[] {
    return [hidden, cell, zerosLike(hidden)];
  }

  #advance(
    pass: Pass,
    [mask, keys, values]: readonly Tensor[],
    [last, cell, fed]: readonly Tensor[],
    gates: Tensor,
  ): Tensor[] {
    const { width } = this.shape;
    const recurrent = add(times(pass, last, 'decoder.state'), times(pass, fed, 'decoder.feed'));
    const [hidden, nextCell] = lstmCell(add(cast(gates, 'float32'), recurrent), cell);
    // Equation 7. A sentence's beams share its keys and values.
    const queries = reshape(cast(hidden, pass.productType), [sizeOf(keys, 0), -1, width]);
    const shares = softmax(add(cast(batchMatMul(queries, keys, { transposeB: true }), 'float32'), mask));
    const context = reshape(batchMatMul(cast(shares, pass.productType), values), [-1, width]);
    // Equation 5.
    const attentional = tanh(add(times(pass, context, 'attention.context'), times(pass, hidden, 'attention.state')));
    return [hidden, nextCell, attentional];
  }

  /** What the words add to the gates, for all positions in one product. ids: [a, b] -> [a, b, 4 * size] */
  #inputGates(pass: Pass, name: string, ids: Tensor): Tensor {
    const words = gather(pass.weight(`${name.split('.')[0]}.embedding`), reshape(ids, [-1]));
    return reshape(linear(pass, `${name}.input`, words), [sizeOf(ids, 0), sizeOf(ids, 1), -1]);
  }

  /** One direction of the encoder. ids: [length, sentences]. At padding, the state stays as it was. */
  #read(pass: Pass, name: string, ids: Tensor): { state: Tensor[]; outputs: Tensor[] } {
    const sentences = sizeOf(ids, 1);
    const real = reshape(where(integer(PAD), 'Less', ids), [-1, sentences, 1]);
    const zeros = fill([sentences, this.shape.width / 2], 0);
    return scan(
      (last, [gates, isReal]) => {
        const next = lstmCell(add(cast(gates, 'float32'), times(pass, last[0], `${name}.state`)), last[1]);
        const state = next.map((value, i) => add(last[i], multiply(subtract(value, last[i]), isReal)));
        return { state, outputs: [state[0]] };
      },
      [zeros, zeros],
      [this.#inputGates(pass, name, ids), real],
    );
  }
}
