/** The safetensors format: the header's length in 8 bytes, a JSON header, then the data. */
import { open, rename, writeFile } from 'node:fs/promises';
import { InputError } from '../../runner/stage.js';
import { FLOAT_BYTES, type FloatType, toFloat32 } from './floats.js';
import { elementsIn, type Weights } from './weights.js';

interface Entry {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [number, number];
}

export type Metadata = Readonly<Record<string, string>>;

/** Replaces the file in one step, so that a kill leaves the old one or the new one. */
export async function writeSafetensors(path: string, weights: Weights, metadata: Metadata = {}): Promise<void> {
  const header: Record<string, Entry | Metadata> = { __metadata__: metadata };
  const blocks: Uint8Array[] = [];
  let offset = 0;
  for (const [name, { shape, data }] of Object.entries(weights)) {
    header[name] = { dtype: 'F32', shape, data_offsets: [offset, offset + data.byteLength] };
    blocks.push(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
    offset += data.byteLength;
  }
  const json = JSON.stringify(header);
  const length = Math.ceil(Buffer.byteLength(json) / 8) * 8;
  const head = Buffer.alloc(8 + length, ' ');
  head.writeBigUInt64LE(BigInt(length));
  head.write(json, 8);
  await writeFile(`${path}.partial`, [head, ...blocks], { flush: true });
  await rename(`${path}.partial`, path);
}

/** Gives every weight as float32. Tensors of integers or truth values are no weights, and are left out. */
export async function readSafetensors(path: string): Promise<{ weights: Weights; metadata: Metadata }> {
  try {
    await using file = await open(path);
    const { size } = await file.stat();
    const read = async (position: number, length: number): Promise<ArrayBuffer> => {
      if (position + length > size) throw new Error('it is cut short');
      const bytes = new Uint8Array(length);
      await file.read(bytes, 0, length, position);
      return bytes.buffer;
    };
    const length = Number(Buffer.from(await read(0, 8)).readBigUInt64LE());
    const { __metadata__: metadata = {}, ...entries } = JSON.parse(Buffer.from(await read(8, length)).toString());
    const weights: Weights = {};
    for (const [name, { dtype, shape, data_offsets }] of Object.entries<Entry>(entries)) {
      const [start, end] = data_offsets;
      if (/^([IU]\d+|BOOL)$/.test(dtype)) continue;
      if (!Object.hasOwn(FLOAT_BYTES, dtype)) throw new Error(`${name} is ${dtype}, not F64, F32, F16 or BF16`);
      const type = dtype as FloatType;
      if (end - start !== elementsIn(shape) * FLOAT_BYTES[type]) throw new Error(`${name} does not fill its shape`);
      weights[name] = { shape, data: toFloat32(await read(8 + length + start, end - start), type) };
    }
    return { weights, metadata };
  } catch (error) {
    throw new InputError(`${path} cannot be read as safetensors: ${(error as Error).message}.`);
  }
}
