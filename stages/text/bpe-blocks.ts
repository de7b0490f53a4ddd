/** Applies BPE to whole blocks of bytes. Only a word's first occurrence becomes a string; later ones are copied. */
import { ByteStrings, endsWord, WordTable } from './word-table.js';

const LF = 0x0a;

/** Bounds the memory that is spent on remembering words. */
const CACHE_WORDS = 500_000;

export class BlockSegmenter {
  readonly #segmentWord: (word: string) => string;
  #table = new WordTable();
  /** The segmented form of each word in the table. */
  #segmented = new ByteStrings();
  #output = Buffer.allocUnsafe(0);

  constructor(segmentWord: (word: string) => string) {
    this.#segmentWord = segmentWord;
  }

  /** Takes whole lines. Spaces at the ends of a line are kept, and runs of them inside become one. */
  segment(bytes: Uint8Array): Uint8Array {
    if (this.#segmented.size > CACHE_WORDS) {
      this.#table = new WordTable();
      this.#segmented = new ByteStrings();
    }
    const table = this.#table;
    const segmented = this.#segmented;
    let output = this.#reserve(0, bytes.length);
    let used = 0;
    let lastEnd = -1;
    for (let at = 0; at < bytes.length; ) {
      const byte = bytes[at];
      if (endsWord(byte)) {
        if (byte === LF) lastEnd = -1;
        output[used++] = byte;
        at++;
        continue;
      }
      // Of the spaces that were copied since the line's last word, one stays.
      if (lastEnd >= 0) used = lastEnd + 1;
      const id = table.read(bytes, at);
      if (id === segmented.size) segmented.addText(this.#segmentWord(table.words.text(id)));
      at = table.end;
      const source = segmented.bytes;
      const start = segmented.offsets[id];
      const end = segmented.offsets[id + 1];
      output = this.#reserve(used, end - start + bytes.length - at);
      for (let from = start; from < end; from++) output[used++] = source[from];
      lastEnd = used;
    }
    return Buffer.copyBytesFrom(output, 0, used);
  }

  #reserve(used: number, more: number): Buffer {
    if (used + more > this.#output.length) this.#output = Buffer.concat([this.#output], 2 * (used + more));
    return this.#output;
  }
}
