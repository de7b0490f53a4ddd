/**
 * One direction of alignment: each word of the predicted side comes from one word of the given side, or from none.
 *
 * The corpus is walked word by word rather than sentence by sentence. All occurrences of one predicted word need only
 * that word's column of the translation table, which fits in the processor's cache as a plain array, so nothing is
 * hashed. And as each column has one owner, threads never add to the same count: their number cannot change a sum.
 */
import { type Side, sharedIntegers } from './sentences.js';

export interface Direction {
  readonly given: Side;
  readonly predicted: Side;
  readonly vocabularySize: number;
  /** The occurrences of word w are those from `firstOccurrence[w]` up to `firstOccurrence[w + 1]`. */
  readonly firstOccurrence: Int32Array;
  /** By occurrence: its sentence, and its index in `predicted.words`. */
  readonly sentenceOf: Int32Array;
  readonly tokenOf: Int32Array;
}

/** The predicted words from `first` up to `end`: one thread's work at a time. */
export interface WordRange {
  readonly first: number;
  readonly end: number;
}

/** Enough to keep many cores busy. It is fixed, so that the order of sums depends on the corpus alone. */
const MAX_RANGES = 64;
const MIN_RANGE_TOKENS = 20_000;

export function indexDirection(given: Side, predicted: Side, vocabularySize: number): Direction {
  const { words, starts } = predicted;
  const firstOccurrence = sharedIntegers(vocabularySize + 1);
  for (let token = 0; token < words.length; token++) firstOccurrence[words[token] + 1]++;
  for (let word = 0; word < vocabularySize; word++) firstOccurrence[word + 1] += firstOccurrence[word];

  const sentenceOf = sharedIntegers(words.length);
  const tokenOf = sharedIntegers(words.length);
  const next = firstOccurrence.slice();
  for (let sentence = 0; sentence < starts.length - 1; sentence++) {
    for (let token = starts[sentence]; token < starts[sentence + 1]; token++) {
      const occurrence = next[words[token]]++;
      sentenceOf[occurrence] = sentence;
      tokenOf[occurrence] = token;
    }
  }
  return { given, predicted, vocabularySize, firstOccurrence, sentenceOf, tokenOf };
}

/** Cuts the vocabulary into ranges with about equally many occurrences. */
export function wordRanges({ firstOccurrence, vocabularySize, predicted }: Direction): WordRange[] {
  const tokens = Math.max(MIN_RANGE_TOKENS, predicted.words.length / MAX_RANGES);
  const ranges: WordRange[] = [];
  for (let first = 0, end = 1; end <= vocabularySize; end++) {
    if (end < vocabularySize && firstOccurrence[end] - firstOccurrence[first] < tokens) continue;
    ranges.push({ first, end });
    first = end;
  }
  return ranges;
}
