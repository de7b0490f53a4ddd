import type { Values } from '../engine/graph.js';
import { PAD } from './vocabulary.js';

/** Sentences of ids in one flat array: millions of small arrays would take several times the memory. */
export class Sentences {
  #ids = new Int32Array(1024);
  readonly #ends: number[] = [0];

  get count(): number {
    return this.#ends.length - 1;
  }

  add(ids: readonly number[]): void {
    const start = this.#ends[this.count];
    if (start + ids.length > this.#ids.length) {
      const larger = new Int32Array(Math.ceil(1.5 * (start + ids.length)));
      larger.set(this.#ids);
      this.#ids = larger;
    }
    this.#ids.set(ids, start);
    this.#ends.push(start + ids.length);
  }

  at(row: number): Int32Array {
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
