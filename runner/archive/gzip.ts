/**
 * One ordinary gzip stream (RFC 1952), deflated on many cores. Blocks are cut at fixed offsets and deflated apart, so
 * the bytes depend neither on the number of threads nor on how the input arrives.
 */
import { crc32 } from 'node:zlib';
import { Tinypool } from 'tinypool';

const BLOCK_BYTES = 1024 * 1024;

/** Deflate, with no name, no time, and an unknown system. */
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);

/** An empty deflate block that is marked as the last. */
const LAST_BLOCK = Buffer.from([3, 0]);

export async function* gzip(source: AsyncIterable<Uint8Array>, threads: number): AsyncGenerator<Uint8Array> {
  const filename = new URL('./deflate-block.js', import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: 1, maxThreads: threads, idleTimeout: 60_000 });
  // A slot is filled again once its block has been given out.
  const slots = Array.from({ length: 2 * threads + 2 }, () => new Uint8Array(new SharedArrayBuffer(BLOCK_BYTES)));
  const pending: Promise<Uint8Array>[] = [];
  let [blocks, filled, length, crc] = [0, 0, 0, 0];
  const send = (): void => {
    const deflated = pool.run(slots[blocks++ % slots.length].subarray(0, filled));
    // Ending the pool rejects those that nobody waits for any more.
    deflated.catch(() => undefined);
    pending.push(deflated);
    filled = 0;
  };
  try {
    yield GZIP_HEADER;
    for await (const chunk of source) {
      if (chunk.length > 0) crc = crc32(chunk, crc);
      length += chunk.length;
      for (let at = 0; at < chunk.length; ) {
        const piece = chunk.subarray(at, at + BLOCK_BYTES - filled);
        slots[blocks % slots.length].set(piece, filled);
        at += piece.length;
        filled += piece.length;
        if (filled === BLOCK_BYTES) send();
        if (pending.length === slots.length) yield await (pending.shift() as Promise<Uint8Array>);
      }
    }
    if (filled > 0) send();
    for (const deflated of pending) yield await deflated;
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(crc, 0);
    trailer.writeUInt32LE(length % 2 ** 32, 4);
    yield Buffer.concat([LAST_BLOCK, trailer]);
  } finally {
    await pool.destroy();
  }
}
