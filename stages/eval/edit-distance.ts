/** The word edit distance inside TER, which looks only at a band around the diagonal. */
import type { Symbols } from './ngram-matcher.js';

/** How a cheapest path pairs the words of the two sentences. */
export interface EditPath {
  /** For each reference word, how many hypothesis words the path has passed once it has passed that word. */
  readonly passed: number[];
  /** Whether each word is paired with an equal one. */
  readonly hypothesisRight: boolean[];
  readonly referenceRight: boolean[];
}

const HALF_BAND = 25;
const OUT_OF_BAND = 1 << 28;

/** One row of a table: the costs of the columns from `first` on. */
interface Row {
  readonly first: number;
  readonly costs: number[];
}

/**
 * Cell (i, j) stands after i hypothesis words and j reference words. Two tables hold the cost of reaching each cell
 * and of finishing from it, so a change to a few words is priced by redoing only their rows.
 */
export class EditDistance {
  readonly #reference: Symbols;
  readonly #reaching: Row[];
  readonly #finishing: Row[];
  readonly #trial: Row[];
  #hypothesis: Symbols = [];

  /** Neither sentence may be empty. Every hypothesis given later has this length. */
  constructor(hypothesisLength: number, reference: Symbols) {
    this.#reference = reference;
    this.#reaching = bandedTable(hypothesisLength, reference.length);
    this.#finishing = bandedTable(hypothesisLength, reference.length);
    this.#trial = bandedTable(hypothesisLength, reference.length);
    for (let j = 0; j <= reference.length; j++) this.#reaching[0].costs[j] = j;
  }

  /** Makes this the current hypothesis, and returns its distance from the reference. */
  measure(hypothesis: Symbols): number {
    this.#hypothesis = hypothesis;
    for (const [i, word] of hypothesis.entries()) this.#advance(this.#reaching[i], word, this.#reaching[i + 1]);
    const last = this.#finishing[hypothesis.length].costs;
    for (let at = 0; at < last.length; at++) last[at] = last.length - 1 - at;
    for (let i = hypothesis.length - 1; i >= 0; i--) {
      this.#retreat(this.#finishing[i + 1], hypothesis[i], this.#finishing[i]);
    }
    return cost(this.#finishing[0], 0);
  }

  /** The distance that the current hypothesis would have with `words` written over it from `start`. */
  measureWith(start: number, words: Symbols): number {
    let row = this.#reaching[start];
    for (const [offset, word] of words.entries()) row = this.#advance(row, word, this.#trial[start + offset + 1]);
    const rest = this.#finishing[start + words.length].costs;
    let best = OUT_OF_BAND;
    for (let at = 0; at < rest.length; at++) best = Math.min(best, row.costs[at] + rest[at]);
    return best;
  }

  /** Traced from the end. A tie goes to pairing two words, then to dropping a hypothesis word. */
  path(): EditPath {
    let i = this.#hypothesis.length;
    let j = this.#reference.length;
    const passed: number[] = new Array(j).fill(0);
    const hypothesisRight: boolean[] = new Array(i).fill(false);
    const referenceRight: boolean[] = new Array(j).fill(false);
    while (i > 0 && j > 0) {
      const here = cost(this.#reaching[i], j);
      const above = this.#reaching[i - 1];
      const equal = this.#hypothesis[i - 1] === this.#reference[j - 1];
      if (here === cost(above, j - 1) + (equal ? 0 : 1)) {
        passed[--j] = i--;
        hypothesisRight[i] = equal;
        referenceRight[j] = equal;
      } else if (here === cost(above, j) + 1) i--;
      else passed[--j] = i;
    }
    return { passed, hypothesisRight, referenceRight };
  }

  #advance(above: Row, word: number, row: Row): Row {
    let left = OUT_OF_BAND;
    for (let at = 0, j = row.first; at < row.costs.length; at++, j++) {
      const paired = j === 0 ? OUT_OF_BAND : cost(above, j - 1) + (word === this.#reference[j - 1] ? 0 : 1);
      left = Math.min(paired, cost(above, j) + 1, left + 1);
      row.costs[at] = left;
    }
    return row;
  }

  #retreat(below: Row, word: number, row: Row): void {
    const end = this.#reference.length;
    let right = OUT_OF_BAND;
    for (let at = row.costs.length - 1, j = row.first + at; at >= 0; at--, j--) {
      const paired = j === end ? OUT_OF_BAND : cost(below, j + 1) + (word === this.#reference[j] ? 0 : 1);
      right = Math.min(paired, cost(below, j) + 1, right + 1);
      row.costs[at] = right;
    }
  }
}

function cost({ first, costs }: Row, column: number): number {
  return column >= first && column - first < costs.length ? costs[column - first] : OUT_OF_BAND;
}

function bandedTable(hypothesisLength: number, referenceLength: number): Row[] {
  const slope = referenceLength / hypothesisLength;
  // A steep diagonal needs a wider band, or its rows would not touch.
  const halfBand = slope > 2 * HALF_BAND ? Math.ceil(slope / 2 + HALF_BAND) : HALF_BAND;
  return Array.from({ length: hypothesisLength + 1 }, (_, i) => {
    const centre = Math.floor(i * slope);
    const first = Math.max(0, centre - halfBand);
    const end = i === 0 || i === hypothesisLength ? Number.POSITIVE_INFINITY : centre + halfBand;
    return { first, costs: new Array(Math.min(end, referenceLength + 1) - first).fill(0) };
  });
}
