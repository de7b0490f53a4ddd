/**
 * A trace of tensor operations. Running model code once on symbolic tensors records a graph of TensorFlow ops, with
 * no arithmetic done and no size fixed, so one trace serves batches of every shape and on either engine.
 */

/** A `list` holds one tensor for each pass of a loop. */
export type DType = 'float32' | 'bfloat16' | 'int32' | 'int16' | 'bool' | 'list';
export type Attributes = Readonly<Record<string, boolean | number | DType>>;

/** Values on the JavaScript side, in row-major order. */
export interface Values<Data extends Float32Array | Int32Array = Float32Array | Int32Array> {
  readonly shape: readonly number[];
  readonly data: Data;
}

/** Storage that stays with the engine between runs: a weight, an optimizer's moment, a decoder's cache. */
export class Variable {
  /** What the variable holds when a program starts. */
  readonly value: Tensor;

  constructor(readonly dtype: DType = 'float32') {
    this.value = leaf({ kind: 'read', variable: this }, dtype);
  }
}

export interface OpNode {
  readonly kind: 'op';
  readonly op: string;
  readonly inputs: readonly Tensor[];
  readonly attributes: Attributes;
}

/** Runs its body `count` times. Its outputs are the last values of what it carries. Loops do not nest. */
export interface LoopNode {
  readonly kind: 'loop';
  readonly count: Tensor;
  /** 0, 1, ... in the body. */
  readonly iteration: Tensor;
  readonly carried: { readonly start: Tensor; readonly current: Tensor; next: Tensor }[];
}

export type Node =
  | { readonly kind: 'input'; readonly dtype: DType; readonly rank: number }
  | { readonly kind: 'constant'; readonly dtype: DType; readonly shape: number[]; readonly values: readonly number[] }
  | { readonly kind: 'read'; readonly variable: Variable }
  /** A loop's `iteration`, or a `current` value that it carries. */
  | { readonly kind: 'carried' }
  | OpNode
  | LoopNode;

/** How tensors were made, as far as gradients go. An op's result has its inputs for sources, and no way back. */
export interface Origin {
  readonly sources: readonly Tensor[];
  readonly results?: readonly Tensor[];
  /** From the gradients of the results, where they have one, to those of the sources that are `needed`. */
  backward?(gradients: readonly (Tensor | undefined)[], needed: readonly boolean[]): (Tensor | undefined)[];
}

export interface Tensor {
  readonly node: Node;
  /** Which of the node's outputs this is. */
  readonly index: number;
  readonly dtype: DType;
  readonly origin: Origin;
}

export type Update =
  | { readonly kind: 'assign'; readonly variable: Variable; readonly value: Tensor }
  | {
      readonly kind: 'adam';
      readonly variable: Variable;
      readonly moments: readonly [Variable, Variable];
      readonly gradient: Tensor;
      /** The learning rate, with the bias correction in it. */
      readonly stepSize: Tensor;
      readonly beta1: Tensor;
      readonly beta2: Tensor;
      readonly epsilon: Tensor;
    };

/** One traced step. It sees variables as they were at its start; its updates take effect at its end. */
export interface Program<Input extends string = string, Output extends string = string> {
  readonly inputs: Readonly<Record<Input, Tensor>>;
  readonly outputs: Readonly<Record<Output, Tensor>>;
  readonly updates?: readonly Update[];
}

/** Programs loaded on an engine, sharing their variables. */
export interface Session {
  run<Input extends string, Output extends string>(
    program: Program<Input, Output>,
    inputs: Readonly<Record<Input, Values>>,
  ): Record<Output, Values>;
  close(): void;
}

export interface Engine {
  readonly name: string;
  /** The type for matrix products under `precision: mixed`. */
  readonly fastType: DType;
  load(programs: readonly Program[]): Session;
}

/** An engine as one job uses it. */
export interface Backend {
  readonly engine: Engine;
  /** The type in which matrix products are taken. */
  readonly productType: DType;
}

export function leaf(node: Node, dtype: DType, index = 0): Tensor {
  return { node, index, dtype, origin: { sources: [] } };
}

export function input(dtype: 'float32' | 'int32', rank: number): Tensor {
  return leaf({ kind: 'input', dtype, rank }, dtype);
}

/** A scalar or a vector. */
export function constant(value: number | readonly number[], dtype: 'float32' | 'int32' = 'float32'): Tensor {
  const [shape, values] = typeof value === 'number' ? [[], [value]] : [[value.length], value];
  return leaf({ kind: 'constant', dtype, shape, values }, dtype);
}

/** Records a TensorFlow op. `T` is its first input's type, and so is its result's, unless they are given. */
export function record(op: string, inputs: readonly Tensor[], attributes?: Attributes, dtype?: DType): Tensor {
  const node: Node = { kind: 'op', op, inputs, attributes: attributes ?? { T: inputs[0].dtype } };
  return { node, index: 0, dtype: dtype ?? inputs[0].dtype, origin: { sources: inputs } };
}

export function assign(variable: Variable, value: Tensor): Update {
  return { kind: 'assign', variable, value };
}
