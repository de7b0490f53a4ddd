import type { Engine, Tensor, Values } from '../../../stages/engine/graph.js';
import { installEngine } from '../../../stages/engine/install.js';
import { loadNativeEngine } from '../../../stages/engine/native.js';
import { loadWasmEngine } from '../../../stages/engine/wasm.js';

await installEngine('cpu', () => {});
export const native = loadNativeEngine('cpu', 1);
export const wasm = await loadWasmEngine();

export const floats = (shape: number[], values: ArrayLike<number>) => ({ shape, data: Float32Array.from(values) });
export const ints = (shape: number[], values: ArrayLike<number>) => ({ shape, data: Int32Array.from(values) });

/** Runs a program once. Each input comes with its values. */
export function evaluate<O extends string>(engine: Engine, fed: [Tensor, Values][], outputs: Record<O, Tensor>) {
  const program = { inputs: Object.fromEntries(fed.map(([tensor], i) => [i, tensor])), outputs };
  const session = engine.load([program]);
  try {
    return session.run(program, Object.fromEntries(fed.map(([, values], i) => [i, values])));
  } finally {
    session.close();
  }
}

export function greatestGap(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return a.length === b.length ? Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i]))) : Infinity;
}
