import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { InputError } from '../../../runner/stage.js';
import { transposed } from '../../../stages/model/layout.js';
import { readSafetensors } from '../../../stages/model/safetensors.js';
import { mapValues } from '../../../stages/model/weights.js';
import { readTorchWeights } from '../../../stages/pretrained/torch.js';
import { file } from '../harness.js';

/** test/peers/torch_files.py wrote them. */
const fixture = (name) => join(import.meta.dirname, '../../../../test/fixtures/torch', name);
const plain = (weights) => mapValues(weights, ({ shape, data }) => [shape, [...data]]);
const quarters = (...numbers) => numbers.map((number) => number / 4);

for (const name of ['zip.bin', 'legacy.bin', 'protocol-4.bin']) {
  test(`${name}: views of one storage, and every kind of float, are read`, async () => {
    assert.deepEqual(plain(await readTorchWeights(fixture(name))), {
      base: [[3, 4], quarters(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)],
      transposed: [[4, 3], quarters(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11)],
      sliced: [[2, 2], quarters(5, 7, 9, 11)],
      parameter: [[4], quarters(8, 9, 10, 11)],
      half: [[3], [-1.5, 65504, 2 ** -24]],
      brain: [[2], [-1.5, 2 ** 100]],
      scalar: [[], [3.5]],
    });
  });
}

test('a pickle that names any other Python code is refused', async () => {
  await assert.rejects(
    readTorchWeights(fixture('module.bin')),
    /asks for the Python code torch.nn.modules.activation.ReLU/,
  );
});

test('a file that is cut short is refused, and a damaged one never crashes the reader', async () => {
  const bytes = fc.constantFrom('zip.bin', 'legacy.bin').map((name) => readFileSync(fixture(name)));
  const property = fc.asyncProperty(bytes, fc.nat(5000), fc.nat(255), async (whole, place, byte) => {
    const at = place % whole.length;
    await assert.rejects(readTorchWeights(file(whole.subarray(0, at))), InputError);
    const damaged = file(Buffer.from(whole).fill(byte, at, at + 1));
    await readTorchWeights(damaged).catch((error) => assert.ok(error instanceof InputError));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('safetensors of 16 bits are widened, integers left out, and other types refused', async () => {
  const stored = (header) => {
    const json = Buffer.from(JSON.stringify(header));
    const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);
    return file(Buffer.concat([length, json, Buffer.from('00be0100c03f80bf', 'hex')]));
  };
  const entry = (dtype, count, start, end) => ({ dtype, shape: [count], data_offsets: [start, end] });
  const { weights } = await readSafetensors(
    stored({ a: entry('F16', 2, 0, 4), b: entry('BF16', 2, 4, 8), c: entry('I64', 1, 0, 8) }),
  );
  assert.deepEqual(plain(weights), { a: [[2], [-1.5, 2 ** -24]], b: [[2], [1.5, -1]] });
  await assert.rejects(readSafetensors(stored({ a: entry('F8_E4M3', 8, 0, 8) })), /a is F8_E4M3/);
  await assert.rejects(readSafetensors(stored({ a: entry('F32', 3, 0, 8) })), /a does not fill its shape/);
});

test('a matrix that is transposed twice is itself', () => {
  const size = fc.integer({ min: 1, max: 6 });
  const property = fc.property(size, size, (rows, columns) => {
    const matrix = { shape: [rows, columns], data: Float32Array.from({ length: rows * columns }, (_, i) => i) };
    assert.deepEqual(transposed(transposed(matrix)), matrix);
  });
  fc.assert(property, { seed: 1 });
});
