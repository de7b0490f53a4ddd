import assert from 'node:assert/strict';
import { createCipheriv } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { gzip } from '../../../runner/archive/gzip.js';

const MB = 1024 * 1024;
const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(2 * MB));
const weights = Buffer.from(Float32Array.from({ length: MB / 2 }, (_, at) => Math.sin(at * at) / 50).buffer);
const text = Buffer.from(Array.from({ length: 200_000 }, (_, at) => `line ${at}\n`).join(''));

function packed(bytes: Buffer, step: number, threads: number): Promise<Buffer> {
  const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, at) =>
    bytes.subarray(at * step, (at + 1) * step),
  );
  return buffer(gzip(Readable.from(chunks), threads));
}

test('zlib reads the stream, whose bytes depend neither on the threads nor on the chunks', async () => {
  const length = fc.oneof(fc.constantFrom(0, 1, MB, 2 * MB), fc.nat(2 * MB));
  const parts = fc.array(fc.tuple(fc.constantFrom(noise, weights, text), length), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(parts, fc.integer({ min: 5000, max: 3 * MB }), async (chosen, step) => {
      const bytes = Buffer.concat(chosen.map(([kind, end]) => kind.subarray(0, end)));
      const [one, many] = await Promise.all([packed(bytes, MB, 1), packed(bytes, step, 3)]);
      assert.ok(one.equals(many) && gunzipSync(one).equals(bytes));
    }),
    { seed: 1, numRuns: 10, examples: [[[], MB]] },
  );
});

test('text and weights shrink, and noise hardly grows', async () => {
  const ratio = async (bytes: Buffer): Promise<number> => (await packed(bytes, MB, 2)).length / bytes.length;
  assert.ok((await ratio(text)) < 0.3);
  assert.ok((await ratio(weights)) < 0.95);
  assert.ok((await ratio(noise)) < 1.001);
});
