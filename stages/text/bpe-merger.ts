/** Cuts one word into pieces by replaying the learnt merges. */
import { type Codes, characterSymbols, END_OF_WORD } from './codes.js';
import { PairMap, Symbols } from './symbols.js';

const NO_MERGE = 2 ** 30;

export class Merger {
  readonly #version: Codes['version'];
  readonly #symbols = new Symbols();
  readonly #ranks = new PairMap<number>();
  /** The symbol that each merge makes, by rank. */
  readonly #results: number[];

  constructor({ version, merges }: Codes) {
    this.#version = version;
    this.#results = merges.map(([left, right], rank) => {
      const [leftId, rightId] = [this.#symbols.idOf(left), this.#symbols.idOf(right)];
      if (this.#ranks.get(leftId, rightId) === undefined) this.#ranks.set(leftId, rightId, rank);
      return this.#symbols.idOf(left + right);
    });
  }

  /** In each round, `survives` is asked about every two neighbours; those that it refuses are not merged then. */
  pieces(word: string, survives?: () => boolean): string[] {
    const ids = characterSymbols(word, this.#version).map((symbol) => this.#symbols.idOf(symbol));
    // ranks[i] is the rank of the merge of ids[i] with ids[i + 1].
    const ranks = ids.map((_, at) => this.#rankAt(ids, at));
    for (;;) {
      const open = survives ? ranks.map((rank, at) => (at + 1 < ids.length && survives() ? rank : NO_MERGE)) : ranks;
      let best = NO_MERGE;
      for (const rank of open) if (rank < best) best = rank;
      if (best === NO_MERGE) break;
      for (let at = open.indexOf(best); at >= 0; at = open.indexOf(best, at + 1)) {
        ids[at] = this.#results[best];
        removeAt(ids, at + 1);
        removeAt(ranks, at + 1);
        if (open !== ranks) removeAt(open, at + 1);
        ranks[at] = this.#rankAt(ids, at);
        if (at > 0) ranks[at - 1] = this.#rankAt(ids, at - 1);
      }
    }
    const pieces = ids.map((id) => this.#symbols.texts[id]);
    const last = pieces.splice(-1)[0].slice(0, -END_OF_WORD.length);
    if (last !== '') pieces.push(last);
    return pieces;
  }

  #rankAt(ids: readonly number[], at: number): number {
    return at + 1 < ids.length ? (this.#ranks.get(ids[at], ids[at + 1]) ?? NO_MERGE) : NO_MERGE;
  }
}

/** Unlike `splice`, this allocates nothing. */
function removeAt(items: number[], index: number): void {
  for (let at = index + 1; at < items.length; at++) items[at - 1] = items[at];
  items.pop();
}
