/** Copies of a weight with its elements in another order. */
import { elementsIn, type Weights } from './weights.js';

/** In row-major order, the tensor whose neighbours along each axis lie `strides` apart in `from`. */
export function strided(from: Float32Array, shape: readonly number[], strides: readonly number[]): Weights[string] {
  const isInOrder = strides.every((stride, axis) => stride === elementsIn(shape.slice(axis + 1)));
  if (isInOrder) return { shape, data: from.subarray(0, elementsIn(shape)) };
  const data = new Float32Array(elementsIn(shape));
  let next = 0;
  const copy = (axis: number, start: number): void => {
    const [size, stride] = [shape[axis], strides[axis]];
    if (axis < shape.length - 1) for (let i = 0; i < size; i++) copy(axis + 1, start + i * stride);
    else for (let i = 0; i < size; i++) data[next++] = from[start + i * stride];
  };
  copy(0, 0);
  return { shape, data };
}

/** PyTorch keeps a linear layer's matrix as [to, from], and `linear` takes [from, to]. */
export function transposed({ shape: [rows, columns], data }: Weights[string]): Weights[string] {
  return strided(data, [columns, rows], [1, columns]);
}

export function rowsAt(data: Float32Array, width: number, rows: readonly number[]): Float32Array {
  const result = new Float32Array(rows.length * width);
  for (const [i, row] of rows.entries()) result.set(data.subarray(row * width, (row + 1) * width), i * width);
  return result;
}
