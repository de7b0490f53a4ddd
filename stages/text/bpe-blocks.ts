/** Applies and undoes BPE on whole blocks of bytes, which is several times quicker than on strings. */
import { ByteStrings, endsWord, WordTable } from './word-table.js';

const LF = 0x0a;

/** Bounds the memory that is spent on remembering words. */
const CACHE_WORDS = 500_000;

/** Only a word's first occurrence becomes a string; later ones are copied. */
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

/** `undoBpe` for whole lines of UTF-8, which it overwrites. The separator has no white space. */
export function undoBpeInPlace(bytes: Uint8Array, separator: Uint8Array): Uint8Array {
  const { length } = separator;
  const first = separator[0];
  const isAt = (start: number): boolean => {
    for (let place = 1; place < length; place++) if (bytes[start + place] !== separator[place]) return false;
    return start + length < bytes.length && endsWord(bytes[start + length]);
  };
  let used = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte !== first || !isAt(at)) bytes[used++] = byte;
    else {
      at += length;
      if (bytes[at] === LF) bytes[used++] = LF;
    }
  }
  return bytes.subarray(0, used);
}
