/** A worker's task: deflates one block so that it can be joined to the blocks around it. */
import { constants, deflateRawSync, type ZlibOptions } from 'node:zlib';
import { Tinypool } from 'tinypool';

const SAMPLES = 4;
const SAMPLE_BYTES = 4096;

/** Weights have few repeats to find, and searching for them is most of deflate's time. Only their exponents shrink. */
function effortFor(block: Uint8Array): ZlibOptions {
  const starts = Array.from({ length: SAMPLES }, (_, index) => Math.floor((index * block.length) / SAMPLES));
  const sample = Buffer.concat(starts.map((start) => block.subarray(start, start + SAMPLE_BYTES)));
  const isSmall = block.length <= SAMPLES * SAMPLE_BYTES;
  const ratio = isSmall ? 0 : deflateRawSync(sample, { level: 1 }).length / sample.length;
  if (ratio > 0.98) return { level: 0 };
  return ratio > 0.85 ? { strategy: constants.Z_HUFFMAN_ONLY } : { level: 5 };
}

export default function deflateBlock(block: Uint8Array): unknown {
  // A sync flush ends on a whole byte, and marks no block as the last.
  const options = { ...effortFor(block), finishFlush: constants.Z_SYNC_FLUSH, chunkSize: block.length + 65_536 };
  // Moved, not copied, so that no garbage piles up in each of the workers.
  return Tinypool.move(deflateRawSync(block, options));
}
