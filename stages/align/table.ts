/** The translation table: how often each given word is expected to have produced each predicted word. */
import type { Direction, WordRange } from './direction.js';
import { IntegerList, NULL_WORD } from './sentences.js';

/** The columns of a range of predicted words. Only words that share a sentence pair have an entry. */
export interface TablePart extends WordRange {
  /** The entries of word w are those from `starts[w - first]` up to `starts[w - first + 1]`. */
  readonly starts: Int32Array;
  readonly givenWords: Int32Array;
  readonly counts: Float32Array;
}

/** The Dirichlet prior on every pair of words. It is far below 1, so that a word has few translations. */
const SPARSE_PRIOR = 0.01;

/** What turns counts into probabilities. */
export interface Estimator {
  /** By given word; see `updateScales`. */
  readonly scales: Float64Array;
  /** Added to the prior of two words that are spelled the same. */
  readonly sameWordPrior: number;
}

/** Every count starts at 1, which makes all of a sentence's words equally likely at first. */
export function emptyPart(direction: Direction, { first, end }: WordRange): TablePart {
  const { firstOccurrence, sentenceOf, given } = direction;
  const starts = new IntegerList();
  const givenWords = new IntegerList();
  const lastSeenWith = new Int32Array(direction.vocabularySize);
  for (let word = first; word < end; word++) {
    starts.push(givenWords.length);
    if (firstOccurrence[word] < firstOccurrence[word + 1]) givenWords.push(NULL_WORD);
    for (let occurrence = firstOccurrence[word]; occurrence < firstOccurrence[word + 1]; occurrence++) {
      const sentence = sentenceOf[occurrence];
      for (let token = given.starts[sentence], stop = given.starts[sentence + 1]; token < stop; token++) {
        if (lastSeenWith[given.words[token]] === word) continue;
        lastSeenWith[given.words[token]] = word;
        givenWords.push(given.words[token]);
      }
    }
  }
  starts.push(givenWords.length);
  const counts = new Float32Array(new SharedArrayBuffer(givenWords.length * Float32Array.BYTES_PER_ELEMENT)).fill(1);
  return { first, end, starts: starts.toShared(), givenWords: givenWords.toShared(), counts };
}

/**
 * The variational Bayes estimate of t(predicted | given) is exp ψ(count + prior) / exp ψ(the sum of those over the
 * given word's row). This writes one over that denominator into `scales`, for each given word.
 */
export function updateScales(parts: readonly TablePart[], { scales, sameWordPrior }: Estimator): void {
  scales.fill(0);
  for (const { first, end, starts, givenWords, counts } of parts) {
    for (let word = first; word < end; word++) {
      for (let entry = starts[word - first], stop = starts[word - first + 1]; entry < stop; entry++) {
        scales[givenWords[entry]] += counts[entry] + prior(givenWords[entry], word, sameWordPrior);
      }
    }
  }
  for (let word = 0; word < scales.length; word++) {
    if (scales[word] > 0) scales[word] = 1 / expDigamma(scales[word]);
  }
}

/** Writes t(word | given) into `probabilities[given]`, for each given word that it shares a sentence pair with. */
export function loadColumn(part: TablePart, word: number, estimator: Estimator, probabilities: Float64Array): void {
  const { scales, sameWordPrior } = estimator;
  const { first, starts, givenWords, counts } = part;
  for (let entry = starts[word - first], stop = starts[word - first + 1]; entry < stop; entry++) {
    const given = givenWords[entry];
    probabilities[given] = expDigamma(counts[entry] + prior(given, word, sameWordPrior)) * scales[given];
  }
}

/** Moves a word's new counts from `expected[given]` into its column, and leaves zeros there. */
export function storeColumn(part: TablePart, word: number, expected: Float64Array): void {
  const { first, starts, givenWords, counts } = part;
  for (let entry = starts[word - first], stop = starts[word - first + 1]; entry < stop; entry++) {
    counts[entry] = expected[givenWords[entry]];
    expected[givenWords[entry]] = 0;
  }
}

function prior(given: number, predicted: number, sameWordPrior: number): number {
  return given === predicted ? SPARSE_PRIOR + sameWordPrior : SPARSE_PRIOR;
}

/** exp ψ(x), to about six digits: three steps of ψ(x) = ψ(x + 1) - 1/x, then the series in 1 / (x - 1/2). */
export function expDigamma(x: number): number {
  const steps = (3 * x * (x + 2) + 2) / (x * (x + 1) * (x + 2));
  const y = x + 2.5;
  const z = 1 / (y * y);
  return Math.exp(-steps) * y * (1 + z * (1 / 24 - z * (37 / 5760 - z * (10313 / 2903040))));
}
