/** The encoder-decoder Transformer, with one embedding table for source, target and output. */
import type { Tensor } from '../engine/graph.js';
import { add, cast, concat, gather, multiply, range, reshape, sizeOf, where } from '../engine/ops.js';
import {
  type Activation,
  Attention,
  attentionWeights,
  feedForward,
  feedForwardWeights,
  NEVER,
  norm,
  normWeights,
  paddingMask,
  positionSignal,
} from './layers.js';
import type { DecoderState, Network, Pass } from './network.js';
import type { WeightSpec } from './weights.js';

export interface TransformerShape {
  readonly vocabulary: number;
  /** In the encoder, and as many in the decoder unless `decoder_layers` is given. */
  readonly layers: number;
  readonly width: number;
  readonly heads: number;
  readonly feed_forward: number;
  /** Whether a block normalizes its input, or its sum with the residual as in the original paper. */
  readonly norm: 'pre' | 'post';

  // Only imported models have the rest.
  readonly decoder_layers?: number;
  /** Default: ReLU. */
  readonly activation?: Activation;
  /** Whether each token's logit has a bias. */
  readonly output_bias?: boolean;
  /** Tokens whose embedding and bias are never trained. */
  readonly fixed_ids?: readonly number[];
}

type Side = 'encoder' | 'decoder';

function depthOf(shape: TransformerShape, side: Side): number {
  return side === 'decoder' ? (shape.decoder_layers ?? shape.layers) : shape.layers;
}

function weightsOf(shape: TransformerShape): Record<string, WeightSpec> {
  const { vocabulary, width, fixed_ids: fixed } = shape;
  const specs: Record<string, WeightSpec> = {
    embedding: { shape: [vocabulary, width], start: { bound: Math.sqrt(3 / width) }, fixed },
  };
  if (shape.output_bias) specs['output.bias'] = { shape: [vocabulary], start: { value: 0 }, fixed };
  for (const side of ['encoder', 'decoder'] as const) {
    for (let layer = 0; layer < depthOf(shape, side); layer++) {
      for (const block of side === 'encoder' ? ['self', 'feed'] : ['self', 'cross', 'feed']) {
        const name = `${side}.${layer}.${block}`;
        const own =
          block === 'feed' ? feedForwardWeights(name, width, shape.feed_forward) : attentionWeights(name, width);
        Object.assign(specs, own, normWeights(`${name}.norm`, width));
      }
    }
    if (shape.norm === 'pre') Object.assign(specs, normWeights(`${side}.norm`, width));
  }
  return specs;
}

export class Transformer implements Network {
  readonly weights: Readonly<Record<string, WeightSpec>>;
  readonly output: Network['output'];

  constructor(private readonly shape: TransformerShape) {
    this.weights = weightsOf(shape);
    this.output = { embeddings: 'embedding', bias: shape.output_bias ? 'output.bias' : undefined };
  }

  /** The memory is the source's mask, then each decoder layer's keys and values. */
  encode(pass: Pass, source: Tensor): Tensor[] {
    const sentences = sizeOf(source, 0);
    const mask = reshape(paddingMask(source), [sentences, 1, 1, -1]);
    const embedded = this.#embed(pass, source, range(sizeOf(source, 1)));
    const states = this.#stack(pass, 'encoder', embedded, (x, layer) =>
      this.#attentionBlock(pass, `encoder.${layer}.self`, x, (attention, h) =>
        attention.attend(h, sentences, attention.keysAndValues(h, sentences), mask),
      ),
    );
    const shared = cast(states, pass.productType);
    const perLayer = Array.from({ length: depthOf(this.shape, 'decoder') }, (_, layer) =>
      new Attention(pass, `decoder.${layer}.cross`, this.shape).keysAndValues(shared, sentences),
    );
    return [mask, ...perLayer.flat()];
  }

  decode(pass: Pass, memory: readonly Tensor[], previous: Tensor): Tensor {
    const sentences = sizeOf(previous, 0);
    const positions = range(sizeOf(previous, 1));
    // Padding comes last, so hiding the future hides it too.
    const future = multiply(where(reshape(positions, [-1, 1]), 'Less', positions), NEVER);
    return this.#decoder(pass, memory, previous, positions, (attention, h) =>
      attention.attend(h, sentences, attention.keysAndValues(h, sentences), future),
    );
  }

  step(pass: Pass, state: DecoderState, previous: Tensor, position: Tensor): { states: Tensor; cache: Tensor[] } {
    const hypotheses = multiply(sizeOf(previous, 0), sizeOf(previous, 1));
    const cache: Tensor[] = [];
    const states = this.#decoder(pass, state.memory, previous, position, (attention, h) => {
      for (const latest of attention.keysAndValues(h, hypotheses)) {
        const earlier = state.cache[cache.length];
        cache.push(earlier ? concat([earlier, latest], 2) : latest);
      }
      return attention.attend(h, hypotheses, cache.slice(-2));
    });
    return { states, cache };
  }

  /** In a search, a sentence's beams stand where its positions do in training, and so share its keys and values. */
  #decoder(
    pass: Pass,
    [mask, ...source]: readonly Tensor[],
    previous: Tensor,
    positions: Tensor,
    attendToSelf: (attention: Attention, h: Tensor) => Tensor,
  ): Tensor {
    const sentences = sizeOf(previous, 0);
    return this.#stack(pass, 'decoder', this.#embed(pass, previous, positions), (x, layer) => {
      const informed = this.#attentionBlock(pass, `decoder.${layer}.self`, x, attendToSelf);
      return this.#attentionBlock(pass, `decoder.${layer}.cross`, informed, (attention, h) =>
        attention.attend(h, sentences, source.slice(2 * layer, 2 * layer + 2), mask),
      );
    });
  }

  /** ids: [sentences, length] -> [sentences * length, width] */
  #embed(pass: Pass, ids: Tensor, positions: Tensor): Tensor {
    const { width } = this.shape;
    const words = multiply(gather(pass.weight('embedding'), ids), Math.sqrt(width));
    return pass.dropout(reshape(add(words, positionSignal(positions, width)), [-1, width]));
  }

  /** Each layer is its attention blocks, then a feed-forward block. */
  #stack(pass: Pass, side: Side, embedded: Tensor, attend: (x: Tensor, layer: number) => Tensor): Tensor {
    let x = embedded;
    for (let layer = 0; layer < depthOf(this.shape, side); layer++) {
      const name = `${side}.${layer}.feed`;
      x = this.#block(pass, name, attend(x, layer), (h) => feedForward(pass, name, h, this.shape.activation));
    }
    return this.shape.norm === 'pre' ? norm(pass, `${side}.norm`, x) : x;
  }

  #attentionBlock(pass: Pass, name: string, x: Tensor, attend: (attention: Attention, h: Tensor) => Tensor): Tensor {
    return this.#block(pass, name, x, (h) => attend(new Attention(pass, name, this.shape), h));
  }

  /** The residual stream stays in float32. */
  #block(pass: Pass, name: string, x: Tensor, work: (h: Tensor) => Tensor): Tensor {
    const before = this.shape.norm === 'pre';
    const h = cast(before ? norm(pass, `${name}.norm`, x) : x, pass.productType);
    const y = add(x, pass.dropout(cast(work(h), 'float32')));
    return before ? y : norm(pass, `${name}.norm`, y);
  }
}
