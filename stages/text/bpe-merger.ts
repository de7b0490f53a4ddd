/** Cuts one word into pieces by replaying the learnt merges. */
import { PairMap } from '../io/pair-map.js';
import { type Codes, END_OF_WORD } from './codes.js';
import { Symbols } from './symbols.js';

const NO_MERGE = 2 ** 29;

export class Merger {
  readonly #version: Codes['version'];
  readonly #symbols = new Symbols();
  readonly #ranks = new PairMap();
  /** The symbol that each merge makes, by rank. */
  readonly #results: number[];
  /** The ranks that dropout has left open in the current round. */
  readonly #open: number[] = [];

  constructor({ version, merges }: Codes) {
    this.#version = version;
    this.#results = merges.map(([left, right], rank) => {
      const [leftId, rightId] = [this.#symbols.idOf(left), this.#symbols.idOf(right)];
      if (this.#ranks.get(leftId, rightId) < 0) this.#ranks.add(leftId, rightId, rank);
      return this.#symbols.idOf(left + right);
    });
  }

  /** In each round, `survives` is asked about every two neighbours; those that it refuses are not merged then. */
  pieces(word: string, survives?: () => boolean): string[] {
    const ids = this.#symbols.spell(word, this.#version);
    // ranks[i] is the rank of the merge of ids[i] with ids[i + 1].
    const ranks: number[] = [];
    for (let at = 1; at < ids.length; at++) ranks.push(this.#rankOf(ids[at - 1], ids[at]));
    ranks.push(NO_MERGE);
    for (let length = ids.length; ; ) {
      const left = this.#mergeBest(ids, ranks, length, survives);
      if (left === length) return this.#texts(ids, length);
      length = left;
    }
  }

  /** Applies the best merge wherever it fits, from the left, and returns the number of symbols that are left. */
  #mergeBest(ids: number[], ranks: number[], length: number, survives?: () => boolean): number {
    const open = survives ? this.#open : ranks;
    let best = NO_MERGE;
    for (let at = 0; at < length - 1; at++) {
      if (survives) open[at] = survives() ? ranks[at] : NO_MERGE;
      if (open[at] < best) best = open[at];
    }
    if (best === NO_MERGE) return length;

    let kept = 0;
    for (let at = 0; at < length; at++, kept++) {
      const merges = at < length - 1 && open[at] === best;
      ids[kept] = merges ? this.#results[best] : ids[at];
      ranks[kept] = ranks[at];
      if (!merges) continue;
      at++;
      ranks[kept] = at + 1 < length ? this.#rankOf(ids[kept], ids[at + 1]) : NO_MERGE;
      if (kept > 0) ranks[kept - 1] = this.#rankOf(ids[kept - 1], ids[kept]);
    }
    return kept;
  }

  #rankOf(left: number, right: number): number {
    const rank = this.#ranks.get(left, right);
    return rank < 0 ? NO_MERGE : rank;
  }

  #texts(ids: readonly number[], length: number): string[] {
    const pieces: string[] = [];
    for (let at = 0; at < length - 1; at++) pieces.push(this.#symbols.texts[ids[at]]);
    const last = this.#symbols.texts[ids[length - 1]].slice(0, -END_OF_WORD.length);
    if (last !== '') pieces.push(last);
    return pieces;
  }
}
