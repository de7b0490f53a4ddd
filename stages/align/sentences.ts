/** Sentences as word numbers, in memory that threads share. */

/** The number of the empty word, to which a word with no counterpart is aligned. */
export const NULL_WORD = 0;

/** One side of a corpus. Sentence s is `words[starts[s]]` up to, but not including, `words[starts[s + 1]]`. */
export interface Side {
  readonly words: Int32Array;
  readonly starts: Int32Array;
}

export interface NumberedCorpus {
  readonly source: Side;
  readonly target: Side;
  /** The sides share one vocabulary, so a word that is spelled the same on both has one number. */
  readonly vocabularySize: number;
}

export function sharedIntegers(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));
}

/** A list of integers that grows, at four bytes each. */
export class IntegerList {
  #items = new Int32Array(1024);
  length = 0;

  push(item: number): void {
    if (this.length === this.#items.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.#items);
      this.#items = larger;
    }
    this.#items[this.length++] = item;
  }

  toShared(): Int32Array {
    const copy = sharedIntegers(this.length);
    copy.set(this.#items.subarray(0, this.length));
    return copy;
  }
}

export class CorpusNumberer {
  readonly #numbers = new Map<string, number>([['', NULL_WORD]]);
  readonly #source = { words: new IntegerList(), starts: new IntegerList() };
  readonly #target = { words: new IntegerList(), starts: new IntegerList() };

  constructor() {
    this.#source.starts.push(0);
    this.#target.starts.push(0);
  }

  add(source: readonly string[], target: readonly string[]): void {
    // A pair with an empty side teaches nothing and has no links, but it keeps its place.
    if (source.length > 0 && target.length > 0) {
      for (const word of source) this.#source.words.push(this.#numberOf(word));
      for (const word of target) this.#target.words.push(this.#numberOf(word));
    }
    this.#source.starts.push(this.#source.words.length);
    this.#target.starts.push(this.#target.words.length);
  }

  finish(): NumberedCorpus {
    const [source, target] = [this.#source, this.#target].map(({ words, starts }) => ({
      words: words.toShared(),
      starts: starts.toShared(),
    }));
    return { source, target, vocabularySize: this.#numbers.size };
  }

  #numberOf(word: string): number {
    let number = this.#numbers.get(word);
    if (number === undefined) {
      number = this.#numbers.size;
      // A word cut from a line keeps that line's whole block of text alive, and a copy does not.
      this.#numbers.set(Buffer.from(word).toString(), number);
    }
    return number;
  }
}
