/** chrF and chrF++ (Popović, 2015 and 2017), as sacreBLEU computes them. */
import { splitWords } from '../io/words.js';
import type { Totals } from './counts.js';
import { NgramMatcher, ngramCount, numberWords, type Symbols } from './ngram-matcher.js';

export interface ChrfOptions {
  readonly lowercase?: boolean;
  /** Adds word unigrams and bigrams, which makes it chrF++. */
  readonly words?: boolean;
}

export const CHARACTER_ORDERS = 6;
export const WORD_ORDERS = 2;
/** Each order counts the hypothesis's n-grams, the reference's and the matches. */
const COUNTS_PER_ORDER = 3;
/** Recall weighs twice as much as precision. */
const BETA_SQUARED = 4;

const ASCII_PUNCTUATION = new Set('!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~');
const characterMatcher = new NgramMatcher(CHARACTER_ORDERS);
const wordMatcher = new NgramMatcher(WORD_ORDERS);

export function chrfWidth({ words }: ChrfOptions): number {
  return COUNTS_PER_ORDER * (CHARACTER_ORDERS + (words ? WORD_ORDERS : 0));
}

/** The counts against the reference that scores best, the first if several do. */
export function chrfCounts(hypothesis: string, references: readonly string[], options: ChrfOptions = {}): number[] {
  const sentences = [hypothesis, ...references].map((line) =>
    splitWords(options.lowercase ? line.toLowerCase() : line),
  );
  const candidates = references.map((): number[] => []);
  appendCounts(candidates, characterMatcher, sentences.map(codePoints));
  if (options.words) {
    appendCounts(candidates, wordMatcher, numberWords(sentences.map((words) => words.flatMap(peelPunctuation))));
  }
  return candidates.reduce((best, counts) => (chrfScore(counts) > chrfScore(best) ? counts : best));
}

/** Precision and recall are averaged over the orders that both sides have, and then combined. */
export function chrfScore(totals: Totals): number {
  let precision = 0;
  let recall = 0;
  let orders = 0;
  for (let at = 0; at < totals.length; at += COUNTS_PER_ORDER) {
    if (totals[at] === 0 || totals[at + 1] === 0) continue;
    precision += totals[at + 2] / totals[at];
    recall += totals[at + 2] / totals[at + 1];
    orders++;
  }
  if (precision === 0) return 0;
  precision /= orders;
  recall /= orders;
  return 100 * (((1 + BETA_SQUARED) * precision * recall) / (BETA_SQUARED * precision + recall));
}

function appendCounts(candidates: number[][], matcher: NgramMatcher, [hypothesis, ...references]: Symbols[]): void {
  matcher.setHypothesis(hypothesis);
  for (const [index, reference] of references.entries()) {
    const matches = matcher.matches([reference]);
    for (let order = 1; order <= matches.length; order++) {
      const inReference = ngramCount(reference.length, order);
      // A reference too short for an order cannot fault the hypothesis for it.
      const inHypothesis = inReference === 0 ? 0 : ngramCount(hypothesis.length, order);
      candidates[index].push(inHypothesis, inReference, matches[order - 1]);
    }
  }
}

function codePoints(words: readonly string[]): Symbols {
  const points: number[] = [];
  for (const word of words) {
    for (let at = 0; at < word.length; at++) {
      const point = word.codePointAt(at) ?? 0;
      points.push(point);
      if (point > 0xffff) at++;
    }
  }
  return points;
}

/** Parts one mark from a word: its last character, or else its first. */
function peelPunctuation(word: string): string | string[] {
  if (word.length === 1) return word;
  if (ASCII_PUNCTUATION.has(word[word.length - 1])) return [word.slice(0, -1), word.slice(-1)];
  return ASCII_PUNCTUATION.has(word[0]) ? [word[0], word.slice(1)] : word;
}
