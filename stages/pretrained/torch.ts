/** Reads a state dict that `torch.save` wrote: a zip archive, or before PyTorch 1.6 a run of pickles and storages. */
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { fromBufferPromise } from 'yauzl';
import { InputError } from '../../runner/stage.js';
import { type FloatType, toFloat32 } from '../model/floats.js';
import { strided } from '../model/layout.js';
import { elementsIn, type Weights } from '../model/weights.js';
import { type PickleWorld, unpickle } from './pickle.js';

/** A flat array of numbers, of which tensors are views. Only those with a `float` type hold weights. */
interface Storage {
  readonly bytesEach: number;
  readonly float?: FloatType;
  data?: Float32Array;
}

class View {
  constructor(
    readonly storage: Storage,
    readonly offset: number,
    readonly shape: readonly number[],
    readonly strides: readonly number[],
  ) {}
}

const view = (...parts: ConstructorParameters<typeof View>): View => new View(...parts);

/** All that a file may name. */
const GLOBALS = new Map<string, unknown>([
  ['collections.OrderedDict', (items?: [string, unknown][]) => new Map(items)],
  ['torch._utils._rebuild_tensor', view],
  ['torch._utils._rebuild_tensor_v2', view],
  ['torch._utils._rebuild_parameter', (tensor: View) => tensor],
  ['torch.DoubleStorage', { bytesEach: 8, float: 'F64' }],
  ['torch.FloatStorage', { bytesEach: 4, float: 'F32' }],
  ['torch.HalfStorage', { bytesEach: 2, float: 'F16' }],
  ['torch.BFloat16Storage', { bytesEach: 2, float: 'BF16' }],
  ['torch.LongStorage', { bytesEach: 8 }],
  ['torch.IntStorage', { bytesEach: 4 }],
  ['torch.ShortStorage', { bytesEach: 2 }],
  ['torch.CharStorage', { bytesEach: 1 }],
  ['torch.ByteStorage', { bytesEach: 1 }],
  ['torch.BoolStorage', { bytesEach: 1 }],
]);

const LEGACY_MAGIC = Buffer.from('8a0a6cfc9c46f9206aa85019', 'hex');

class Checkpoint implements PickleWorld {
  readonly #storages = new Map<string, Storage>();

  global(name: string): unknown {
    if (!GLOBALS.has(name)) throw new Error(`it asks for the Python code ${name}, and only plain tensors are read`);
    return GLOBALS.get(name);
  }

  persistent(id: unknown): Storage {
    const [, type, key, _device, _length, part] = id as [string, Storage, string, string, number, unknown];
    if (part) throw new Error('it is older than PyTorch 0.4');
    if (!this.#storages.has(key)) this.#storages.set(key, { ...type });
    return this.#storages.get(key) as Storage;
  }

  async readZip(bytes: Buffer): Promise<unknown> {
    const zip = await fromBufferPromise(bytes);
    const members = new Map<string, () => Promise<Buffer>>();
    // All lie in one folder of any name.
    for await (const entry of zip.eachEntry())
      members.set(entry.fileName.replace(/^[^/]*\//, ''), async () => buffer(await zip.openReadStreamPromise(entry)));
    const read = (name: string): Promise<Buffer> =>
      members.get(name)?.() ?? Promise.reject(new Error(`it has no ${name}`));
    if (members.has('byteorder') && `${await read('byteorder')}` !== 'little') throw new Error('it is big-endian');
    const { value } = unpickle(await read('data.pkl'), 0, this);
    for (const [key, storage] of this.#storages) fill(storage, await read(`data/${key}`));
    return value;
  }

  /** Five pickles: a magic number, a version, the machine, the object, and the order of the storages that follow. */
  readLegacy(bytes: Buffer): unknown {
    if (!bytes.subarray(0, 32).includes(LEGACY_MAGIC)) throw new Error('it is in neither of the formats of torch.save');
    let at = 0;
    const [, , , object, keys] = Array.from({ length: 5 }, () => {
      const { value, end } = unpickle(bytes, at, this);
      at = end;
      return value;
    });
    for (const key of keys as string[]) {
      const storage = this.#storages.get(key) as Storage;
      const start = at + 8;
      at = start > bytes.length ? start : start + Number(bytes.readBigUInt64LE(at)) * storage.bytesEach;
      if (at > bytes.length) throw new Error('it is cut short');
      fill(storage, bytes.subarray(start, at));
    }
    return object;
  }
}

function fill(storage: Storage, bytes: Buffer): void {
  if (storage.float) storage.data = toFloat32(new Uint8Array(bytes).buffer, storage.float);
}

/** Gives every weight as float32. Tensors of integers or truth values are no weights, and are left out. */
export async function readTorchWeights(path: string): Promise<Weights> {
  try {
    const bytes = await readFile(path);
    const checkpoint = new Checkpoint();
    const state =
      bytes.toString('latin1', 0, 2) === 'PK' ? await checkpoint.readZip(bytes) : checkpoint.readLegacy(bytes);
    if (!(state instanceof Map)) throw new Error('it holds no dictionary of tensors');
    const weights: Weights = {};
    for (const [name, tensor] of state) {
      if (!(tensor instanceof View)) throw new Error(`${name} is no tensor`);
      const { storage, offset, shape, strides } = tensor;
      if (!storage.data) continue;
      const last = shape.reduce((sum, size, axis) => sum + (size - 1) * strides[axis], offset);
      const count = elementsIn(shape);
      const isInside = [offset, ...strides].every((step) => step >= 0) && last < storage.data.length;
      if (count > 0 && !(isInside && count <= bytes.length)) throw new Error(`${name} reaches outside its storage`);
      weights[name] = strided(storage.data.subarray(offset), shape, strides);
    }
    return weights;
  } catch (error) {
    throw new InputError(`${path} cannot be read as PyTorch weights: ${(error as Error).message}.`);
  }
}
