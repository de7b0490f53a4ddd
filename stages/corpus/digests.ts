/** Recognises sentences that were seen before, in a few bytes each, so that a corpus need not fit in memory. */
import { hash } from 'node:crypto';
import { PairMap } from '../io/pair-map.js';
import { WHITESPACE } from '../io/words.js';

const SPACING = new RegExp(`[${WHITESPACE}]+`, 'g');

/** The same for two spellings of a sentence that differ only in case, spacing or Unicode form. */
export function sentenceKey(sentence: string): string {
  return sentence.normalize('NFKC').toLowerCase().replace(SPACING, '');
}

/** Numbers distinct texts in the order in which they come. Texts are told apart by 64 bits of their SHA-1. */
export class TextIndex {
  readonly #ids = new PairMap();

  get size(): number {
    return this.#ids.size;
  }

  /** Returns the text's id, which is the old `size` if it is new. */
  add(text: string): number {
    return this.addDigest(digestOf(text));
  }

  addDigest([high, low]: readonly [number, number]): number {
    const id = this.#ids.get(high, low);
    if (id >= 0) return id;
    this.#ids.add(high, low, this.size);
    return this.size - 1;
  }

  /** Adds the text, and says whether it was there already. */
  repeats(text: string): boolean {
    const before = this.size;
    return this.add(text) < before;
  }

  has(text: string): boolean {
    return this.#ids.get(...digestOf(text)) >= 0;
  }
}

export function digestOf(text: string): [number, number] {
  const hex = hash('sha1', text);
  return [Number.parseInt(hex.slice(0, 8), 16) | 0, Number.parseInt(hex.slice(8, 16), 16) | 0];
}
