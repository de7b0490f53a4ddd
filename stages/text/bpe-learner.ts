/** Learns byte-pair encoding (Sennrich et al. 2016): again and again, merge the most frequent pair of symbols. */
import TinyQueue from 'tinyqueue';
import { PairMap } from '../io/pair-map.js';
import type { Codes, Merge } from './codes.js';
import { Symbols } from './symbols.js';

export interface LearnOptions {
  readonly merges: number;
  /** Learning stops when the best pair is rarer than this. Default: 2. */
  readonly minFrequency?: number;
  /** Makes `merges` the size of the whole vocabulary, characters included. */
  readonly totalSymbols?: boolean;
}

interface Pair {
  readonly left: number;
  readonly right: number;
  count: number;
  /** Whether the count has risen since the pair was last queued. */
  risen: boolean;
  /** The words in which it has occurred. */
  words: number[];
}

/** A pair with the count that it had when it was queued. */
interface Candidate {
  readonly pair: Pair;
  readonly count: number;
}

export function learnCodes(wordCounts: Iterable<readonly [word: string, count: number]>, options: LearnOptions): Codes {
  const learner = new Learner(wordCounts);
  const limit = options.merges - (options.totalSymbols ? learner.symbolCount : 0);
  const merges: Merge[] = [];
  while (merges.length < limit) {
    const merge = learner.mergeBest(options.minFrequency ?? 2);
    if (!merge) break;
    merges.push(merge);
  }
  return { version: '0.2', merges };
}

/** Keeps every pair's count up to date, touching only the words that a merge changes. */
class Learner {
  readonly #symbols = new Symbols();
  readonly #words: number[][] = [];
  readonly #frequencies: number[] = [];
  readonly #pairs: Pair[] = [];
  readonly #pairIds = new PairMap();
  readonly #risen: Pair[] = [];
  readonly #queue = new TinyQueue<Candidate>([], (a, b) => b.count - a.count || this.#compare(b.pair, a.pair));

  constructor(wordCounts: Iterable<readonly [string, number]>) {
    for (const [text, count] of wordCounts) {
      const word = this.#symbols.spell(text, '0.2');
      const index = this.#words.push(word) - 1;
      this.#frequencies.push(count);
      for (let at = 1; at < word.length; at++) this.#add(word[at - 1], word[at], index);
    }
  }

  get symbolCount(): number {
    return this.#symbols.texts.length;
  }

  mergeBest(minFrequency: number): Merge | undefined {
    const pair = this.#takeBest(minFrequency);
    if (!pair) return undefined;
    const [left, right] = [this.#symbols.texts[pair.left], this.#symbols.texts[pair.right]];
    const merged = this.#symbols.idOf(left + right);
    for (const index of pair.words.splice(0)) this.#mergeInWord(index, pair, merged);
    pair.count = 0;
    return [left, right];
  }

  /** A count that fell is put right only when its pair reaches the head of the queue. */
  #takeBest(minFrequency: number): Pair | undefined {
    for (const pair of this.#risen.splice(0)) {
      pair.risen = false;
      if (pair.count >= minFrequency) this.#queue.push({ pair, count: pair.count });
    }
    for (let head = this.#queue.pop(); head; head = this.#queue.pop()) {
      const { pair, count } = head;
      if (pair.count === count) return pair;
      if (pair.count >= minFrequency) this.#queue.push({ pair, count: pair.count });
    }
    return undefined;
  }

  #mergeInWord(index: number, { left, right }: Pair, merged: number): void {
    const word = this.#words[index];
    let length = 0;
    for (let at = 0; at < word.length; at++) {
      if (word[at] !== left || at + 1 === word.length || word[at + 1] !== right) {
        word[length++] = word[at];
        continue;
      }
      if (length > 0) {
        this.#remove(word[length - 1], left, index);
        this.#add(word[length - 1], merged, index);
      }
      at++;
      if (at + 1 < word.length) {
        this.#remove(right, word[at + 1], index);
        this.#add(merged, word[at + 1], index);
      }
      word[length++] = merged;
    }
    while (word.length > length) word.pop();
  }

  #add(left: number, right: number, index: number): void {
    let id = this.#pairIds.get(left, right);
    if (id < 0) {
      id = this.#pairs.push({ left, right, count: 0, risen: false, words: [index] }) - 1;
      this.#pairIds.add(left, right, id);
    }
    const pair = this.#pairs[id];
    pair.count += this.#frequencies[index];
    if (pair.words.at(-1) !== index) pair.words.push(index);
    if (!pair.risen) this.#risen.push(pair);
    pair.risen = true;
  }

  #remove(left: number, right: number, index: number): void {
    this.#pairs[this.#pairIds.get(left, right)].count -= this.#frequencies[index];
  }

  /** subword-nmt gives a tie to the greatest pair. */
  #compare(a: Pair, b: Pair): number {
    const { texts } = this.#symbols;
    return a.left === b.left ? byCodePoint(texts[a.right], texts[b.right]) : byCodePoint(texts[a.left], texts[b.left]);
  }
}

/** Python's order. JavaScript's `<` compares UTF-16 units, which puts an emoji before U+E000. */
function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
