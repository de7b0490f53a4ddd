/** The kinds of floating-point number that weights are stored in, by their names in safetensors. */

export const FLOAT_BYTES = { F64: 8, F32: 4, F16: 2, BF16: 2 } as const;

export type FloatType = keyof typeof FLOAT_BYTES;

/** IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
function half(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

let halves: Float32Array | undefined;

/** Little-endian numbers as float32. For F32, the result is a view of `bytes`. */
export function toFloat32(bytes: ArrayBuffer, type: FloatType): Float32Array {
  if (type === 'F32') return new Float32Array(bytes);
  if (type === 'F64') return new Float32Array(new Float64Array(bytes));
  const narrow = new Uint16Array(bytes);
  const wide = new Float32Array(narrow.length);
  if (type === 'BF16') {
    const bits = new Uint32Array(wide.buffer);
    for (let i = 0; i < narrow.length; i++) bits[i] = narrow[i] << 16;
  } else {
    halves ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => half(bits));
    for (let i = 0; i < narrow.length; i++) wide[i] = halves[narrow[i]];
  }
  return wide;
}
