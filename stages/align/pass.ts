/** One pass over the occurrences of a range of predicted words: the work that threads share. */
import { Ramps } from './diagonal.js';
import type { Direction, WordRange } from './direction.js';
import { NULL_WORD } from './sentences.js';
import { type Estimator, emptyPart, loadColumn, storeColumn, type TablePart } from './table.js';

/** In a direction's result, marks a predicted word that comes from no given word. */
export const UNALIGNED = -1;

const NULL_PROBABILITY = 0.08;

export interface Pass extends Estimator {
  readonly direction: Direction;
  /** The first pass has only the range, and builds its part of the table. */
  readonly part: TablePart | WordRange;
  readonly tension: number;
  /** Given in the last pass, which counts nothing: it writes here the likeliest origin of each predicted token. */
  readonly origins?: Int32Array;
}

/** Returns the part with its new counts. */
export function runPass(pass: Pass): TablePart {
  const { direction, origins } = pass;
  const part = 'counts' in pass.part ? pass.part : emptyPart(direction, pass.part);
  const token = new TokenOdds(direction, pass.tension);
  for (let word = part.first; word < part.end; word++) {
    loadColumn(part, word, pass, token.probabilities);
    const stop = direction.firstOccurrence[word + 1];
    for (let occurrence = direction.firstOccurrence[word]; occurrence < stop; occurrence++) {
      token.weigh(occurrence);
      if (origins) origins[direction.tokenOf[occurrence]] = token.likeliest();
      else token.count();
    }
    if (!origins) storeColumn(part, word, token.expected);
  }
  return part;
}

/** The odds that one predicted token comes from each word of its given sentence, or from none. */
class TokenOdds {
  /** By given word: the current column of the table, and the counts that will replace it. */
  readonly probabilities: Float64Array;
  readonly expected: Float64Array;

  readonly #direction: Direction;
  readonly #ramps: Ramps;
  #odds = new Float64Array(256);
  #wordOdds = 0;
  #nullOdds = 0;
  #start = 0;
  #length = 0;

  constructor(direction: Direction, tension: number) {
    this.#direction = direction;
    this.#ramps = new Ramps(tension);
    this.probabilities = new Float64Array(direction.vocabularySize);
    this.expected = new Float64Array(direction.vocabularySize);
  }

  weigh(occurrence: number): void {
    const { given, predicted, sentenceOf, tokenOf } = this.#direction;
    const sentence = sentenceOf[occurrence];
    const start = given.starts[sentence];
    const n = given.starts[sentence + 1] - start;
    const m = predicted.starts[sentence + 1] - predicted.starts[sentence];
    const j = tokenOf[occurrence] - predicted.starts[sentence];
    if (n > this.#odds.length) this.#odds = new Float64Array(2 * n);

    const { probabilities } = this;
    const { words } = given;
    const odds = this.#odds;
    const givenRamp = this.#ramps.of(n);
    const ownRamp = this.#ramps.of(m);
    const diagonal = (((j + 1) * n) / m) | 0;
    let weights = 0;
    let total = 0;
    // The weights rise up to the diagonal and fall after it.
    for (let half = 0, i = 0; half < 2; half++) {
      const ramp = half === 0 ? givenRamp.rising : givenRamp.falling;
      const factor = half === 0 ? ownRamp.falling[j] : ownRamp.rising[j];
      for (const end = half === 0 ? diagonal : n; i < end; i++) {
        const weight = ramp[i] * factor;
        const own = weight * probabilities[words[start + i]];
        odds[i] = own;
        weights += weight;
        total += own;
      }
    }
    this.#wordOdds = total;
    // The weights ought to add up to 1 - NULL_PROBABILITY; scaling the one other case comes to the same.
    this.#nullOdds = probabilities[NULL_WORD] * weights * (NULL_PROBABILITY / (1 - NULL_PROBABILITY));
    this.#start = start;
    this.#length = n;
  }

  /** Shares the token out among its possible origins. */
  count(): void {
    const { expected } = this;
    const { words } = this.#direction.given;
    const odds = this.#odds;
    const start = this.#start;
    const scale = 1 / (this.#wordOdds + this.#nullOdds);
    for (let i = 0, n = this.#length; i < n; i++) expected[words[start + i]] += odds[i] * scale;
    expected[NULL_WORD] += this.#nullOdds * scale;
  }

  /** A tie goes to no word, then to the earliest. */
  likeliest(): number {
    let best = UNALIGNED;
    let bestOdds = this.#nullOdds;
    for (let i = 0; i < this.#length; i++) {
      if (this.#odds[i] <= bestOdds) continue;
      best = i;
      bestOdds = this.#odds[i];
    }
    return best;
  }
}
