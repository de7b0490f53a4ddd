/** The TensorFlow ops that traces hold, in TensorFlow.js. */
import * as tf from '@tensorflow/tfjs-core';
import { Random } from '../random.js';
import type { Attributes } from './graph.js';

type Kernel = (inputs: tf.Tensor[], attributes: Attributes) => tf.Tensor | tf.Tensor[];

const list = (x: tf.Tensor): number[] => Array.from(x.dataSync());
const first = (x: tf.Tensor): number => x.dataSync()[0];

/** WebAssembly's product is several times slower on a transposed operand than on a transposed copy. */
function product(a: tf.Tensor, b: tf.Tensor, flipA: unknown, flipB: unknown): tf.Tensor {
  const order = [...a.shape.keys()].slice(0, -2).concat(a.rank - 1, a.rank - 2);
  return tf.matMul(flipA ? tf.transpose(a, order) : a, flipB ? tf.transpose(b, order) : b);
}

/** The WebAssembly back end's own gather gets batches wrong, so the rows are joined into one table. */
function pick(table: tf.Tensor, indices: tf.Tensor): tf.Tensor {
  const [rows, length, ...rest] = table.shape;
  const starts = tf.reshape(tf.range(0, rows * length, length, 'int32'), [rows, 1]);
  return tf.gather(tf.reshape(table, [-1, ...rest]), tf.add(indices, starts));
}

/** The WebAssembly back end has no kernel for it. */
function segmentSum([rows, segments, count]: tf.Tensor[]): tf.Tensor {
  const width = rows.size / segments.size;
  const values = rows.dataSync();
  const sums = new Float32Array(first(count) * width);
  for (const [row, segment] of segments.dataSync().entries()) {
    for (let i = 0; i < width; i++) sums[segment * width + i] += values[row * width + i];
  }
  return tf.tensor(sums, [first(count), ...rows.shape.slice(segments.rank)]);
}

/** Repeatable, but not the numbers that native TensorFlow draws. */
function randomIntegers([shape, seed]: tf.Tensor[]): tf.Tensor {
  const random = new Random(...list(seed));
  const values = new Int32Array(tf.util.sizeFromShape(list(shape)));
  for (let i = 0; i < values.length; i++) values[i] = random.below(2 ** 32);
  return tf.tensor(values, list(shape));
}

/** TensorFlow.js has no 16-bit type, so each half stays an int32. */
function halves([x]: tf.Tensor[]): tf.Tensor {
  return tf.tensor(Int32Array.from(new Int16Array(Int32Array.from(x.dataSync()).buffer)), [...x.shape, 2]);
}

export const kernels: Readonly<Record<string, Kernel>> = {
  AddV2: ([a, b]) => tf.add(a, b),
  BatchMatMulV2: ([a, b], { adj_x, adj_y }) => product(a, b, adj_x, adj_y),
  BiasAdd: ([x, bias]) => tf.add(x, bias),
  Bitcast: halves,
  BroadcastTo: ([x, shape]) => tf.broadcastTo(x, list(shape)),
  Cast: ([x], { DstT }) => tf.cast(x, DstT === 'int16' ? 'int32' : (DstT as tf.DataType)),
  ConcatV2: (inputs) => tf.concat(inputs.slice(0, -1), first(inputs[inputs.length - 1])),
  Cos: ([x]) => tf.cos(x),
  Cumsum: ([x, axis]) => tf.cumsum(x, first(axis)),
  Equal: ([a, b]) => tf.equal(a, b),
  Erf: ([x]) => tf.erf(x),
  Exp: ([x]) => tf.exp(x),
  FloorDiv: ([a, b]) => tf.floorDiv(a, b),
  GatherNd: ([x, places]) => tf.gatherND(x, places),
  GatherV2: ([table, indices, axis], { batch_dims }) =>
    batch_dims ? pick(table, indices) : tf.gather(table, indices, first(axis)),
  Less: ([a, b]) => tf.less(a, b),
  Log: ([x]) => tf.log(x),
  MatMul: ([a, b], { transpose_a, transpose_b }) => product(a, b, transpose_a, transpose_b),
  Max: ([x, axis]) => tf.max(x, first(axis)),
  Maximum: ([a, b]) => tf.maximum(a, b),
  Mean: ([x, axis]) => tf.mean(x, first(axis), true),
  Mul: ([a, b]) => tf.mul(a, b),
  Neg: ([x]) => tf.neg(x),
  Pack: (parts, { axis }) => tf.stack(parts, Number(axis ?? 0)),
  Range: ([start, end]) => tf.range(first(start), first(end), 1, 'int32'),
  Reciprocal: ([x]) => tf.reciprocal(x),
  Relu: ([x]) => tf.relu(x),
  ReluGrad: ([dy, y]) => tf.mul(dy, tf.step(y)),
  Reshape: ([x, shape]) => tf.reshape(x, list(shape)),
  ReverseV2: ([x, axes]) => tf.reverse(x, list(axes)),
  Rsqrt: ([x]) => tf.rsqrt(x),
  Shape: ([x]) => tf.tensor1d(x.shape, 'int32'),
  Sigmoid: ([x]) => tf.sigmoid(x),
  SigmoidGrad: ([y, dy]) => tf.mul(dy, tf.mul(y, tf.sub(1, y))),
  Sin: ([x]) => tf.sin(x),
  Softmax: ([x]) => tf.softmax(x),
  // In the form that cannot overflow.
  Softplus: ([x]) => tf.add(tf.relu(x), tf.log1p(tf.exp(tf.neg(tf.abs(x))))),
  Split: ([axis, x], { num_split }) => tf.split(x, Number(num_split), first(axis)),
  Sqrt: ([x]) => tf.sqrt(x),
  StatelessRandomUniformFullInt: randomIntegers,
  Sub: ([a, b]) => tf.sub(a, b),
  Sum: ([x, axis]) => tf.sum(x, first(axis), true),
  Tanh: ([x]) => tf.tanh(x),
  TanhGrad: ([y, dy]) => tf.mul(dy, tf.sub(1, tf.square(y))),
  TensorScatterUpdate: ([x, places, values]) => tf.tensorScatterUpdate(x, places, values),
  TopKV2: ([x, count]) => {
    const { values, indices } = tf.topk(x, first(count));
    return [values, indices];
  },
  Transpose: ([x, order]) => tf.transpose(x, list(order)),
  UnsortedSegmentSum: segmentSum,
  ZerosLike: ([x]) => tf.zerosLike(x),
};

/** TensorFlow's `ResourceApplyAdam` with no bias correction: the new weight, then its two moments. */
export function adam([weight, mean, square, stepSize, beta1, beta2, epsilon, gradient]: tf.Tensor[]): tf.Tensor[] {
  const towards = (from: tf.Tensor, to: tf.Tensor, beta: tf.Tensor): tf.Tensor =>
    tf.add(from, tf.mul(tf.sub(to, from), tf.sub(1, beta)));
  const nextMean = towards(mean, gradient, beta1);
  const nextSquare = towards(square, tf.square(gradient), beta2);
  const change = tf.div(tf.mul(nextMean, stepSize), tf.add(tf.sqrt(nextSquare), epsilon));
  return [tf.sub(weight, change), nextMean, nextSquare];
}
