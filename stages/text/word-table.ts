/** Numbers the distinct words of a text straight from its bytes, which is several times quicker than making strings. */

const SPACE = 0x20;
const LF = 0x0a;
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

/** The fields of a slot. The last two hold the word's last bytes and its length, which tell short words apart. */
const HASH = 0;
const ID_PLUS_1 = 1;
const LOW = 2;
const HIGH = 3;
const FIELDS = 4;
const SHORT_BYTES = 7;

/** What ends a word for BPE. */
export function endsWord(byte: number): boolean {
  return byte <= SPACE && (byte === SPACE || byte === LF);
}

/** Byte strings laid end to end, numbered from 0. */
export class ByteStrings {
  bytes = Buffer.allocUnsafe(1 << 16);
  /** String `id` lies from `offsets[id]` to `offsets[id + 1]`. */
  readonly offsets = [0];

  get size(): number {
    return this.offsets.length - 1;
  }

  add(source: Uint8Array, start: number, end: number): void {
    let used = this.#reserve(end - start);
    for (let at = start; at < end; at++) this.bytes[used++] = source[at];
    this.offsets.push(used);
  }

  addText(text: string): void {
    const used = this.#reserve(3 * text.length);
    this.offsets.push(used + this.bytes.write(text, used));
  }

  /** Makes room for more bytes, and returns where they go. */
  #reserve(more: number): number {
    const used = this.offsets[this.size];
    if (used + more > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * (used + more));
    return used;
  }

  text(id: number): string {
    return this.bytes.toString('utf8', this.offsets[id], this.offsets[id + 1]);
  }
}

/** A hash table with open addressing. Words are numbered in the order in which they are first seen. */
export class WordTable {
  readonly words = new ByteStrings();
  /** Where the word that `read` last saw ends. */
  end = 0;
  #slots = new Int32Array(FIELDS << 12);

  /** The id of the word that begins at `start`. The bytes must end with LF. */
  read(bytes: Uint8Array, start: number): number {
    let hash = FNV_OFFSET;
    let low = 0;
    let high = 0;
    let end = start;
    for (let byte = bytes[end]; byte > SPACE || !endsWord(byte); byte = bytes[++end]) {
      hash = Math.imul(hash ^ byte, FNV_PRIME);
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | byte;
    }
    this.end = end;
    const isShort = end - start <= SHORT_BYTES;
    high = (high << 8) | (isShort ? end - start : 0);

    const slots = this.#slots;
    const mask = slots.length - FIELDS;
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (; slots[slot + ID_PLUS_1] !== 0; slot = (slot + FIELDS) & mask) {
      if (slots[slot + LOW] !== low || slots[slot + HIGH] !== high || slots[slot + HASH] !== hash) continue;
      const id = slots[slot + ID_PLUS_1] - 1;
      if (isShort || this.#equals(id, bytes, start, end)) return id;
    }
    this.words.add(bytes, start, end);
    slots[slot + HASH] = hash;
    slots[slot + ID_PLUS_1] = this.words.size;
    slots[slot + LOW] = low;
    slots[slot + HIGH] = high;
    if (FIELDS * this.words.size > 0.7 * slots.length) this.#grow();
    return this.words.size - 1;
  }

  #equals(id: number, bytes: Uint8Array, start: number, end: number): boolean {
    const { bytes: stored, offsets } = this.words;
    let from = offsets[id];
    if (offsets[id + 1] - from !== end - start) return false;
    for (let at = start; at < end; at++) if (stored[from++] !== bytes[at]) return false;
    return true;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * 2);
    const mask = slots.length - FIELDS;
    for (let from = 0; from < old.length; from += FIELDS) {
      if (old[from + ID_PLUS_1] === 0) continue;
      let slot = (old[from + HASH] ^ (old[from + HASH] >>> 15)) & mask;
      while (slots[slot + ID_PLUS_1] !== 0) slot = (slot + FIELDS) & mask;
      for (let field = 0; field < FIELDS; field++) slots[slot + field] = old[from + field];
    }
    this.#slots = slots;
  }
}
