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

export class PairIndex {
  /** How many pairs there have been. */
  size = 0;
  /** By pair: its two symbols, and how often it occurs in the text. */
  readonly left: Int32Array;
  readonly right: Int32Array;
  readonly count: Float64Array;
  /** By pair: where its places lie in `#listed`. A place may since have got another pair. */
  readonly #start: Int32Array;
  readonly #end: Int32Array;
  #listedPairs = 0;
  readonly #listed: Int32Array;
  #listedCount = 0;

  readonly #places: Int32Array;
  #placesUsed = 0;
  /** The places that have got a pair since the last listing. */
  readonly #changed: Int32Array;
  #changedCount = 0;

  readonly #characterPairs = new PairMap();
  /** By symbol: the pair that it last made as the left, and as the right, neighbour of a merged symbol. */
  readonly #asLeft: Int32Array;
  readonly #asRight: Int32Array;

  /** `length` is at least the total length of the words. */
  constructor(length: number) {
    this.#places = new Int32Array(PLACE_FIELDS * length);
    // Merging at one place removes it and gives new pairs to two others.
    this.#listed = new Int32Array(3 * length);
    this.left = new Int32Array(3 * length);
    this.right = new Int32Array(3 * length);
    this.count = new Float64Array(3 * length);
    this.#start = new Int32Array(3 * length);
    this.#end = new Int32Array(3 * length);
    this.#changed = new Int32Array(2 * length);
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
    this.#listNewPairs();
    const firstNew = this.size;
    for (let at = this.#start[pair], end = this.#end[pair]; at < end; at++) {
      const place = this.#listed[at];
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
    this.left[this.size] = left;
    this.right[this.size] = right;
    return this.size++;
  }

  /** The pairs from `first` on that occur at least this often. */
  reaching(floor: number, first: number): number[] {
    const { count, size } = this;
    const found: number[] = [];
    for (let pair = first; pair < size; pair++) if (count[pair] >= floor) found.push(pair);
    return found;
  }

  /** Takes a place's pair from it, and returns that pair. */
  #leave(place: number): number {
    const pair = this.#places[place + PAIR];
    this.count[pair] -= this.#places[place + FREQUENCY];
    this.#places[place + PAIR] = NONE;
    return pair;
  }

  /** Until the pair is listed, `#end` counts its places. */
  #enter(place: number, pair: number): void {
    this.#places[place + PAIR] = pair;
    this.count[pair] += this.#places[place + FREQUENCY];
    this.#changed[this.#changedCount++] = place;
    this.#end[pair]++;
  }

  /** Sorts the changed places by pair, keeping their order. A pair gains no place after the merge that made it. */
  #listNewPairs(): void {
    for (; this.#listedPairs < this.size; this.#listedPairs++) {
      const pair = this.#listedPairs;
      const start = this.#listedCount;
      this.#listedCount += this.#end[pair];
      this.#start[pair] = start;
      this.#end[pair] = start;
    }
    for (let at = 0, previous = NONE; at < this.#changedCount; at++) {
      const place = this.#changed[at];
      // The place between two merged symbols changed twice in a row.
      if (place !== previous) this.#listed[this.#end[this.#places[place + PAIR]]++] = place;
      previous = place;
    }
    this.#changedCount = 0;
  }
}
