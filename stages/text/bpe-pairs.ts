/**
 * The words that BPE learns from, with an index of their pairs of symbols, so that a merge costs only as much as it
 * has occurrences. The time goes in waiting for memory, so all is numbers, and what is read together lies together.
 */
import { PairMap } from '../io/pair-map.js';

const NONE = -1;

/** The fields of a place, of which a word has one between each two characters until they are merged. */
const PAIR = 0;
const BEFORE = 1;
const AFTER = 2;
const FREQUENCY = 3;
const PLACE_FIELDS = 4;

/** The fields of an occurrence of a pair: its place, and the pair's next occurrence. */
const PLACE = 0;
const NEXT = 1;
const OCCURRENCE_FIELDS = 2;

export class PairIndex {
  /** By pair: its two symbols, and how often it occurs in the text. */
  readonly left: number[] = [];
  readonly right: number[] = [];
  readonly count: number[] = [];
  /** By pair: the ends of its list of occurrences. An occurrence is stale once its place has another pair. */
  readonly #first: number[] = [];
  readonly #last: number[] = [];

  readonly #places: Int32Array;
  #placesUsed = 0;
  readonly #occurrences: Int32Array;
  #occurrencesUsed = 0;

  readonly #characterPairs = new PairMap();
  /** By symbol: the pair that it last made as the left, and as the right, neighbour of a merged symbol. */
  readonly #asLeft: Int32Array;
  readonly #asRight: Int32Array;

  /** `length` is at least the total length of the words. */
  constructor(length: number) {
    this.#places = new Int32Array(PLACE_FIELDS * length);
    // Merging at one place removes it and gives new pairs to two others.
    this.#occurrences = new Int32Array(OCCURRENCE_FIELDS * 3 * length);
    this.#asLeft = new Int32Array(2 * length);
    this.#asRight = new Int32Array(2 * length);
  }

  /** All words are added before the first merge. */
  addWord(symbols: readonly number[], frequency: number): void {
    for (let at = 1; at < symbols.length; at++) {
      const place = this.#placesUsed;
      this.#placesUsed += PLACE_FIELDS;
      this.#places[place + BEFORE] = at > 1 ? place - PLACE_FIELDS : NONE;
      this.#places[place + AFTER] = at < symbols.length - 1 ? place + PLACE_FIELDS : NONE;
      this.#places[place + FREQUENCY] = frequency;
      let pair = this.#characterPairs.get(symbols[at - 1], symbols[at]);
      if (pair < 0) {
        pair = this.#newPair(symbols[at - 1], symbols[at]);
        this.#characterPairs.add(symbols[at - 1], symbols[at], pair);
      }
      this.#enter(place, pair);
    }
  }

  /** Replaces the pair by a new symbol everywhere, from the left of each word. New pairs get the next ids. */
  merge(pair: number, symbol: number): void {
    const places = this.#places;
    const firstNew = this.count.length;
    for (let at = this.#first[pair]; at !== NONE; at = this.#occurrences[at + NEXT]) {
      const place = this.#occurrences[at + PLACE];
      if (places[place + PAIR] !== pair) continue;
      const before = places[place + BEFORE];
      const after = places[place + AFTER];
      this.#leave(place);
      if (before !== NONE) {
        places[before + AFTER] = after;
        const left = this.left[this.#leave(before)];
        if (this.#asLeft[left] < firstNew) this.#asLeft[left] = this.#newPair(left, symbol);
        this.#enter(before, this.#asLeft[left]);
      }
      if (after !== NONE) {
        places[after + BEFORE] = before;
        const right = this.right[this.#leave(after)];
        if (this.#asRight[right] < firstNew) this.#asRight[right] = this.#newPair(symbol, right);
        this.#enter(after, this.#asRight[right]);
      }
    }
  }

  #newPair(left: number, right: number): number {
    this.left.push(left);
    this.right.push(right);
    this.#first.push(NONE);
    this.#last.push(NONE);
    return this.count.push(0) - 1;
  }

  /** Takes a place's pair from it, and returns that pair. */
  #leave(place: number): number {
    const pair = this.#places[place + PAIR];
    this.count[pair] -= this.#places[place + FREQUENCY];
    this.#places[place + PAIR] = NONE;
    return pair;
  }

  #enter(place: number, pair: number): void {
    const at = this.#occurrencesUsed;
    this.#occurrencesUsed += OCCURRENCE_FIELDS;
    this.#occurrences[at + PLACE] = place;
    this.#occurrences[at + NEXT] = NONE;
    if (this.#last[pair] === NONE) this.#first[pair] = at;
    else this.#occurrences[this.#last[pair] + NEXT] = at;
    this.#last[pair] = at;
    this.#places[place + PAIR] = pair;
    this.count[pair] += this.#places[place + FREQUENCY];
  }
}
