/** What training and search need of an architecture. */
import type { DType, Tensor } from '../engine/graph.js';
import type { OutputLayer } from '../engine/neural.js';
import type { WeightSpec } from './weights.js';

/** How one traced pass reads weights and drops activations. */
export interface Pass {
  /** The type in which matrix products are taken. */
  readonly productType: DType;
  readonly weight: (name: string) => Tensor;
  /** The same weight in `productType`. */
  readonly productWeight: (name: string) => Tensor;
  dropout(x: Tensor): Tensor;
}

/** A decoder's state between steps of a search. */
export interface DecoderState {
  /** What the decoder keeps of the source. The first axis is the sentence. */
  readonly memory: readonly Tensor[];
  /** What it keeps of the output so far; empty before the first step. The first axis is the hypothesis. */
  readonly cache: readonly Tensor[];
}

export interface Network {
  readonly weights: Readonly<Record<string, WeightSpec>>;
  /** The names of the output layer's weights. */
  readonly output: { readonly embeddings: string; readonly bias?: string };
  /** source: [sentences, length] ids. Returns the decoder's `memory`. */
  encode(pass: Pass, source: Tensor): Tensor[];
  /** Teacher forcing. previous: [sentences, length] ids. Returns states, [sentences * length, width]. */
  decode(pass: Pass, memory: readonly Tensor[], previous: Tensor): Tensor;
  /** One position. previous: [sentences, beams] ids; position: [1]. The states are [sentences * beams, width]. */
  step(pass: Pass, state: DecoderState, previous: Tensor, position: Tensor): { states: Tensor; cache: Tensor[] };
}

export function outputLayer({ output }: Network, weight: (name: string) => Tensor): OutputLayer {
  return { embeddings: weight(output.embeddings), bias: output.bias === undefined ? undefined : weight(output.bias) };
}
