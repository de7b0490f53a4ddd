/** Counts the n-grams that a hypothesis shares with references, for BLEU and chrF, without building any as a string. */

/** Words or characters, as numbers. */
export type Symbols = readonly number[];

const ROOT = 0;
const ABSENT = 0;

/**
 * The hypothesis's n-grams form a trie, whose edges lie in a hash table. A walk along a reference stops at the first
 * n-gram that the hypothesis lacks, since no longer one can match. The arrays are reused from sentence to sentence.
 */
export class NgramMatcher {
  readonly #maxOrder: number;
  #slots = new Int32Array(0);
  #slotBits = 0;
  #nodeCount = 0;
  // By node, that is, by distinct n-gram:
  #parent = new Int32Array(0);
  #symbol = new Int32Array(0);
  #inHypothesis = new Int32Array(0);
  #inReference = new Int32Array(0);
  #credited = new Int32Array(0);

  constructor(maxOrder: number) {
    this.#maxOrder = maxOrder;
  }

  setHypothesis(symbols: Symbols): void {
    this.#clear(symbols.length * this.#maxOrder + 1);
    for (let start = 0; start < symbols.length; start++) {
      const end = Math.min(start + this.#maxOrder, symbols.length);
      for (let at = start, node = ROOT; at < end; at++) {
        const slot = this.#slotOf(node, symbols[at]);
        if (this.#slots[slot] === ABSENT) this.#slots[slot] = this.#newNode(node, symbols[at]);
        node = this.#slots[slot];
        this.#inHypothesis[node]++;
      }
    }
  }

  /** Matches by order, from 1. An n-gram matches as often as the hypothesis and any one reference both have it. */
  matches(references: readonly Symbols[]): number[] {
    const matches: number[] = new Array(this.#maxOrder).fill(0);
    const credited = this.#credited.fill(0, 0, this.#nodeCount);
    for (const symbols of references) {
      const inReference = this.#inReference.fill(0, 0, this.#nodeCount);
      for (let start = 0; start < symbols.length; start++) {
        const end = Math.min(start + this.#maxOrder, symbols.length);
        for (let at = start, node = ROOT; at < end; at++) {
          node = this.#slots[this.#slotOf(node, symbols[at])];
          if (node === ABSENT) break;
          inReference[node]++;
          if (credited[node] < inReference[node] && credited[node] < this.#inHypothesis[node]) {
            credited[node]++;
            matches[at - start]++;
          }
        }
      }
    }
    return matches;
  }

  #clear(maxNodes: number): void {
    // At most a quarter of the slots fill, so nearly every look-up takes one probe.
    this.#slotBits = Math.ceil(Math.log2(maxNodes)) + 2;
    const slotCount = 1 << this.#slotBits;
    if (slotCount > this.#slots.length) {
      this.#slots = new Int32Array(slotCount);
      this.#parent = new Int32Array(slotCount / 4);
      this.#symbol = new Int32Array(slotCount / 4);
      this.#inHypothesis = new Int32Array(slotCount / 4);
      this.#inReference = new Int32Array(slotCount / 4);
      this.#credited = new Int32Array(slotCount / 4);
    }
    this.#slots.fill(ABSENT, 0, slotCount);
    this.#nodeCount = 1;
  }

  /** The slot that holds the child of `parent` by `symbol`, or the empty slot where it belongs. */
  #slotOf(parent: number, symbol: number): number {
    const mask = (1 << this.#slotBits) - 1;
    let slot = (Math.imul(parent, 0x9e3779b1) ^ Math.imul(symbol, 0x85ebca6b)) >>> (32 - this.#slotBits);
    for (let node = this.#slots[slot]; node !== ABSENT; node = this.#slots[slot]) {
      if (this.#parent[node] === parent && this.#symbol[node] === symbol) break;
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  #newNode(parent: number, symbol: number): number {
    const node = this.#nodeCount++;
    this.#parent[node] = parent;
    this.#symbol[node] = symbol;
    this.#inHypothesis[node] = 0;
    return node;
  }
}

/** How many n-grams of an order a sequence has. */
export function ngramCount(length: number, order: number): number {
  return Math.max(0, length - order + 1);
}

/** Numbers the words of some sentences, so that equal words get equal numbers. */
export function numberWords(sentences: readonly (readonly string[])[]): Symbols[] {
  const numbers = new Map<string, number>();
  return sentences.map((words) => {
    const symbols: number[] = [];
    for (const word of words) {
      let number = numbers.get(word);
      if (number === undefined) {
        number = numbers.size;
        numbers.set(word, number);
      }
      symbols.push(number);
    }
    return symbols;
  });
}
