import type { Values } from '../engine/graph.js';
import { PAD } from './vocabulary.js';

/** Sentences of ids in one flat array: millions of small arrays would take several times the memory. */
export class Sentences {
  /** Two bytes each, until an id needs more. */
  #ids: Uint16Array | Uint32Array = new Uint16Array(1024);
  readonly #ends: number[] = [0];

  get count(): number {
    return this.#ends.length - 1;
  }

  add(ids: readonly number[]): void {
    const start = this.#ends[this.count];
    const wasWide = this.#ids instanceof Uint32Array;
    const isWide = wasWide || ids.some((id) => id > 0xffff);
    if (start + ids.length > this.#ids.length || isWide !== wasWide) {
      const larger = new (isWide ? Uint32Array : Uint16Array)(Math.ceil(1.5 * (start + ids.length)));
      larger.set(this.#ids.subarray(0, start));
      this.#ids = larger;
    }
    this.#ids.set(ids, start);
    this.#ends.push(start + ids.length);
  }

  at(row: number): ArrayLike<number> {
    return this.#ids.subarray(this.#ends[row], this.#ends[row + 1]);
  }

  lengthOf(row: number): number {
    return this.#ends[row + 1] - this.#ends[row];
  }
}

/** [sentences, longest] */
export function padded(sentences: readonly ArrayLike<number>[]): Values<Int32Array> {
  const longest = sentences.reduce((most, ids) => Math.max(most, ids.length), 0);
  const data = new Int32Array(sentences.length * longest).fill(PAD);
  for (const [row, ids] of sentences.entries()) data.set(ids, row * longest);
  return { shape: [sentences.length, longest], data };
}
