/**
 * The operations that models are written in, each with its gradient.
 *
 * Element-wise operations broadcast, but only an operand that has the result's full shape may depend on a weight.
 */
import { withGradient, withGradients } from './gradients.js';
import { constant, type DType, record, type Tensor } from './graph.js';

/** A size, known now or only when the program runs. One size in a shape may be -1. */
export type Size = number | Tensor;

export function integer(value: Size | readonly number[]): Tensor {
  return typeof value === 'object' && 'node' in value ? value : constant(value, 'int32');
}

function like(x: Tensor, value: Tensor | number): Tensor {
  if (typeof value !== 'number') return value;
  return x.dtype === 'int32' ? integer(value) : cast(constant(value), x.dtype);
}

export function cast(x: Tensor, dtype: DType): Tensor {
  if (x.dtype === dtype) return x;
  const result = record('Cast', [x], { SrcT: x.dtype, DstT: dtype }, dtype);
  return withGradient(result, [x], (dy) => [() => cast(dy, x.dtype)]);
}

// Arithmetic

export function add(a: Tensor, operand: Tensor | number): Tensor {
  const b = like(a, operand);
  return withGradient(record('AddV2', [a, b]), [a, b], (dy) => [() => dy, () => dy]);
}

export function subtract(a: Tensor, b: Tensor): Tensor {
  return withGradient(record('Sub', [a, b]), [a, b], (dy) => [() => dy, () => record('Neg', [dy])]);
}

export function multiply(a: Tensor, operand: Tensor | number): Tensor {
  const b = like(a, operand);
  return withGradient(record('Mul', [a, b]), [a, b], (dy) => [() => multiply(dy, b), () => multiply(dy, a)]);
}

export function relu(x: Tensor): Tensor {
  const y = record('Relu', [x]);
  return withGradient(y, [x], (dy) => [() => record('ReluGrad', [dy, y])]);
}

export function sigmoid(x: Tensor): Tensor {
  const y = record('Sigmoid', [x]);
  return withGradient(y, [x], (dy) => [() => record('SigmoidGrad', [y, dy])]);
}

export function tanh(x: Tensor): Tensor {
  const y = record('Tanh', [x]);
  return withGradient(y, [x], (dy) => [() => record('TanhGrad', [y, dy])]);
}

export function softplus(x: Tensor): Tensor {
  return withGradient(record('Softplus', [x]), [x], (dy) => [() => multiply(dy, sigmoid(x))]);
}

/** The sum along one axis, which stays with size 1. */
export function sum(x: Tensor, axis: number): Tensor {
  const result = record('Sum', [x, integer(axis)], { T: x.dtype, keep_dims: true });
  return withGradient(result, [x], (dy) => [() => record('BroadcastTo', [dy, shapeOf(x)])]);
}

/** The sum of all elements, as a scalar. */
export function total(x: Tensor): Tensor {
  return reshape(sum(reshape(x, [-1]), 0), []);
}

function product(op: 'MatMul' | 'BatchMatMulV2', a: Tensor, b: Tensor, flipA: boolean, flipB: boolean): Tensor {
  const flips = op === 'MatMul' ? ['transpose_a', 'transpose_b'] : ['adj_x', 'adj_y'];
  const result = record(op, [a, b], { T: a.dtype, [flips[0]]: flipA, [flips[1]]: flipB });
  return withGradient(result, [a, b], (dy) => [
    () => (flipA ? product(op, b, dy, flipB, true) : product(op, dy, b, false, !flipB)),
    () => (flipB ? product(op, dy, a, true, flipA) : product(op, a, dy, !flipA, false)),
  ]);
}

interface Transposed {
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
}

/** [n, k] x [k, m] -> [n, m] */
export function matMul(a: Tensor, b: Tensor, { transposeA = false, transposeB = false }: Transposed = {}): Tensor {
  return product('MatMul', a, b, transposeA, transposeB);
}

/** [..., n, k] x [..., k, m] -> [..., n, m] */
export function batchMatMul(a: Tensor, b: Tensor, { transposeA = false, transposeB = false }: Transposed = {}): Tensor {
  return product('BatchMatMulV2', a, b, transposeA, transposeB);
}

/** [n, m] -> [m]. Unlike TensorFlow's BiasAddGrad, both ways give the same bits on any number of threads. */
export function columnSums(x: Tensor): Tensor {
  // A sum would round to bfloat16 after each term, while a product keeps float32 until its end.
  const sums = x.dtype === 'bfloat16' ? matMul(cast(fill([1, sizeOf(x, 0)], 1), x.dtype), x) : sum(x, 0);
  return reshape(sums, [-1]);
}

/** [n, m] + [m] */
export function addBias(x: Tensor, bias: Tensor): Tensor {
  return withGradient(record('BiasAdd', [x, bias]), [x, bias], (dy) => [() => dy, () => columnSums(dy)]);
}

// Shapes

export function shapeOf(x: Tensor): Tensor {
  return record('Shape', [x], { T: x.dtype }, 'int32');
}

export function sizeOf(x: Tensor, axis: number): Tensor {
  return gather(shapeOf(x), integer(axis));
}

/** A vector of integers, such as a shape. */
export function integers(sizes: readonly Size[]): Tensor {
  if (sizes.every((size) => typeof size === 'number')) return integer(sizes);
  return record('Pack', sizes.map(integer), { T: 'int32', N: sizes.length });
}

export function reshape(x: Tensor, shape: readonly Size[] | Tensor): Tensor {
  const result = record('Reshape', [x, 'node' in shape ? shape : integers(shape)]);
  return withGradient(result, [x], (dy) => [() => reshape(dy, shapeOf(x))]);
}

export function transpose(x: Tensor, order: readonly number[]): Tensor {
  const back = order.map((_, axis) => order.indexOf(axis));
  return withGradient(record('Transpose', [x, integer(order)]), [x], (dy) => [() => transpose(dy, back)]);
}

/** The slices of `table` at `indices` along an axis. Differentiable along the first axis. */
export function gather(table: Tensor, indices: Tensor, axis = 0): Tensor {
  const attributes = { Tparams: table.dtype, Tindices: 'int32', Taxis: 'int32' } as const;
  const result = record('GatherV2', [table, indices, integer(axis)], attributes);
  if (axis !== 0) return result;
  return withGradient(result, [table], (dy) => [
    () => record('UnsortedSegmentSum', [dy, indices, sizeOf(table, 0)], { T: dy.dtype, Tindices: 'int32' }),
  ]);
}

/** Along the first axis. */
export function reverse(x: Tensor): Tensor {
  return withGradient(record('ReverseV2', [x, integer([0])]), [x], (dy) => [() => reverse(dy)]);
}

/** Into `count` equal parts. */
export function split(x: Tensor, count: number, axis: number): Tensor[] {
  const first = record('Split', [integer(axis), x], { T: x.dtype, num_split: count }, x.dtype);
  const parts = Array.from({ length: count }, (_, index) => ({ ...first, index }));
  return withGradients(parts, [x], (dParts) => [
    concat(
      dParts.map((dy, i) => dy ?? zerosLike(parts[i])),
      axis,
    ),
  ]);
}

/** Differentiable where the parts are equal in size. */
export function concat(parts: readonly Tensor[], axis: number): Tensor {
  const result = record('ConcatV2', [...parts, integer(axis)], { T: parts[0].dtype, N: parts.length });
  return withGradients([result], parts, ([dy]) => (dy ? split(dy, parts.length, axis) : []))[0];
}

// Without gradients: for masks, positions, optimizers and search

export function fill(shape: readonly Size[], value: number): Tensor {
  return record('BroadcastTo', [constant(value), integers(shape)]);
}

export function zerosLike(x: Tensor): Tensor {
  return withGradients([record('ZerosLike', [x])], [], undefined)[0];
}

/** 0, 1, ..., count - 1 */
export function range(count: Size): Tensor {
  return record('Range', [integer(0), integer(count), integer(1)], {});
}

/** 1 where the comparison holds and 0 elsewhere, in the given type. */
export function where(a: Tensor, is: 'Equal' | 'Less', b: Tensor | number, dtype: DType = 'float32'): Tensor {
  return cast(record(is, [a, like(a, b)], { T: a.dtype }, 'bool'), dtype);
}

export function apply(op: 'Sin' | 'Cos' | 'Erf' | 'Exp' | 'Log' | 'Sqrt' | 'Rsqrt' | 'Reciprocal', x: Tensor): Tensor {
  return record(op, [x]);
}

export function maximum(a: Tensor, b: Tensor | number): Tensor {
  return record('Maximum', [a, like(a, b)]);
}

/** The sum of squares of all elements, as a scalar. Rows are summed first, as threads would share out one long sum. */
export function squaredNorm(x: Tensor): Tensor {
  return total(sum(multiply(x, x), -1));
}

/** [rows, 2]: each row's number beside its entry of `columns`, for ops that take places in a matrix. */
export function places(columns: Tensor): Tensor {
  return record('Pack', [range(sizeOf(columns, 0)), columns], { T: 'int32', N: 2, axis: 1 });
}

/** The `count` greatest of each row, in falling order, and where they stand. */
export function topK(x: Tensor, count: number): { values: Tensor; indices: Tensor } {
  const values = record('TopKV2', [x, integer(count)]);
  return { values, indices: { ...values, index: 1, dtype: 'int32' } };
}

/** The maximum along an axis, which goes. */
export function greatest(x: Tensor, axis: number): Tensor {
  return record('Max', [x, integer(axis)]);
}

/** From each row of x ([rows, n, ...]), the entries that the same row of `indices` ([rows, k]) names. */
export function pick(x: Tensor, indices: Tensor): Tensor {
  const attributes = { Tparams: x.dtype, Tindices: 'int32', Taxis: 'int32', batch_dims: 1 } as const;
  return record('GatherV2', [x, indices, integer(1)], attributes);
}

/** Puts `count` zeros after each row. */
export function padRows(x: Tensor, count: number): Tensor {
  return count === 0 ? x : concat([x, fill([sizeOf(x, 0), count], 0)], 1);
}

/** Along each row. */
export function runningSums(x: Tensor): Tensor {
  return record('Cumsum', [x, integer(1)]);
}
