/** Devlin et al. (2019), "BERT": a Transformer's encoder, with one head that labels a text and one that fills gaps. */
import type { Tensor } from '../engine/graph.js';
import { gelu, type OutputLayer } from '../engine/neural.js';
import { add, addBias, cast, gather, multiply, range, reshape, sizeOf, tanh } from '../engine/ops.js';
import {
  Attention,
  attentionWeights,
  feedForward,
  feedForwardWeights,
  linear,
  linearWeights,
  norm,
  normWeights,
  paddingMask,
} from '../model/layers.js';
import type { Pass } from '../model/network.js';
import type { WeightSpec } from '../model/weights.js';

export interface BertShape {
  readonly vocabulary: number;
  /** The most pieces in a text, with [CLS] and [SEP]. */
  readonly positions: number;
  readonly layers: number;
  readonly width: number;
  readonly heads: number;
  readonly feed_forward: number;
  /** Of layer normalization. */
  readonly epsilon: number;
}

export type Specs = Record<string, WeightSpec>;

/** As spread as BERT's normal start, whose standard deviation is 0.02. */
const SMALL = { bound: 0.02 * Math.sqrt(3) };

/** The weights that have a row for each piece of the vocabulary. */
export const BY_PIECE = ['embedding', 'filler.bias'];

export function encoderWeights(shape: BertShape): Specs {
  const { width } = shape;
  const specs: Specs = {
    embedding: { shape: [shape.vocabulary, width], start: SMALL },
    position: { shape: [shape.positions, width], start: SMALL },
    segment: { shape: [width], start: SMALL },
    ...normWeights('embedding.norm', width),
  };
  for (let layer = 0; layer < shape.layers; layer++) {
    const [self, feed] = [`encoder.${layer}.self`, `encoder.${layer}.feed`];
    Object.assign(specs, attentionWeights(self, width), normWeights(`${self}.norm`, width));
    Object.assign(specs, feedForwardWeights(feed, width, shape.feed_forward), normWeights(`${feed}.norm`, width));
  }
  return specs;
}

export function poolerWeights({ width }: BertShape): Specs {
  return linearWeights('pooler', width, width);
}

export function labelWeights({ width }: BertShape, labels: number): Specs {
  return {
    'labels.weight': { shape: [labels, width], start: SMALL },
    'labels.bias': { shape: [labels], start: { value: 0 } },
  };
}

export function fillerWeights({ width, vocabulary }: BertShape): Specs {
  return {
    ...linearWeights('filler.dense', width, width),
    ...normWeights('filler.norm', width),
    'filler.bias': { shape: [vocabulary], start: { value: 0 } },
  };
}

/** What a head's logits are made of. */
export interface Head {
  /** [rows, width] */
  readonly states: Tensor;
  readonly output: Required<OutputLayer>;
}

/** One traced pass. Ids are [sentences, length], with 0 for padding. */
export class Bert {
  constructor(
    private readonly shape: BertShape,
    private readonly pass: Pass,
  ) {}

  /** A row for each sentence. `starts` are the places of their [CLS] among all the ids. */
  label(ids: Tensor, starts: Tensor = multiply(range(sizeOf(ids, 0)), sizeOf(ids, 1))): Head {
    const { pass } = this;
    const pooled = tanh(cast(linear(pass, 'pooler', this.#encode(ids, starts)), 'float32'));
    const output = { embeddings: pass.weight('labels.weight'), bias: pass.weight('labels.bias') };
    return { states: pass.dropout(pooled), output };
  }

  /** A row for each of `gaps`, which are places among all the ids. */
  fill(ids: Tensor, gaps: Tensor): Head {
    const { pass } = this;
    const dense = linear(pass, 'filler.dense', gather(this.#encode(ids), gaps));
    const output = { embeddings: pass.weight('embedding'), bias: pass.weight('filler.bias') };
    return { states: this.#norm('filler', gelu(cast(dense, 'float32'))), output };
  }

  /** [sentences * length, width]. Given places that are `wanted`, as many in each sentence, the last layer does no others. */
  #encode(ids: Tensor, wanted?: Tensor): Tensor {
    const { pass, shape } = this;
    const sentences = sizeOf(ids, 0);
    const mask = reshape(paddingMask(ids), [sentences, 1, 1, -1]);
    let x = this.#embed(ids);
    for (let layer = 0; layer < shape.layers; layer++) {
      const [self, feed] = [`encoder.${layer}.self`, `encoder.${layer}.feed`];
      const attention = new Attention(pass, self, shape);
      let h = cast(x, pass.productType);
      const memory = attention.keysAndValues(h, sentences);
      if (wanted && layer === shape.layers - 1) x = h = gather(x, wanted);
      x = this.#residual(self, x, attention.attend(h, sentences, memory, mask));
      x = this.#residual(feed, x, feedForward(pass, feed, x, 'gelu'));
    }
    return x;
  }

  #embed(ids: Tensor): Tensor {
    const { pass } = this;
    // An operand that is broadcast gets no gradient, so each sentence looks its positions up.
    const positions = add(multiply(ids, 0), range(sizeOf(ids, 1)));
    const sums = add(gather(pass.weight('embedding'), ids), gather(pass.weight('position'), positions));
    return pass.dropout(
      this.#norm('embedding', addBias(reshape(sums, [-1, this.shape.width]), pass.weight('segment'))),
    );
  }

  #residual(name: string, x: Tensor, change: Tensor): Tensor {
    return this.#norm(name, add(x, this.pass.dropout(cast(change, 'float32'))));
  }

  #norm(name: string, x: Tensor): Tensor {
    return norm(this.pass, `${name}.norm`, x, this.shape.epsilon);
  }
}
