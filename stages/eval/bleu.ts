/** BLEU (Papineni et al., 2002), with the smoothing methods of Chen and Cherry (2014), as sacreBLEU computes it. */
import { type BleuTokenizer, bleuTokenizers } from './bleu-tokenizers.js';
import { addCounts, type Totals } from './counts.js';
import { NgramMatcher, ngramCount, numberWords } from './ngram-matcher.js';

export interface BleuSmoothing {
  readonly smooth?: 'exp' | 'floor' | 'add-k' | 'none';
  /** The floor, or the k of add-k. */
  readonly smoothValue?: number;
}

export interface BleuOptions extends BleuSmoothing {
  readonly lowercase?: boolean;
  readonly tokenizer?: BleuTokenizer;
}

const ORDERS = [1, 2, 3, 4];
// Where each count lies. Matches and n-grams have one place for each order.
const HYPOTHESIS_LENGTH = 0;
const REFERENCE_LENGTH = 1;
const MATCHES = 2;
const NGRAMS = MATCHES + ORDERS.length;
export const BLEU_WIDTH = NGRAMS + ORDERS.length;

const matcher = new NgramMatcher(ORDERS.length);

/** `references` holds one array for each set of references, as long as `hypotheses`. From 0 to 100. */
export function corpusBleu(
  hypotheses: readonly string[],
  references: readonly (readonly string[])[],
  options: BleuOptions = {},
): number {
  if (references.length === 0 || references.some((set) => set.length !== hypotheses.length)) {
    throw new RangeError(`BLEU needs sets of references that each have ${hypotheses.length} sentences.`);
  }
  const totals = new Float64Array(BLEU_WIDTH);
  for (const [row, hypothesis] of hypotheses.entries()) {
    const own = references.map((set) => set[row]);
    addCounts(totals, bleuCounts(hypothesis, own, options));
  }
  return bleuScore(totals, options);
}

export function bleuCounts(hypothesis: string, references: readonly string[], options: BleuOptions = {}): number[] {
  const tokenize = bleuTokenizers[options.tokenizer ?? '13a'];
  const tokens = [hypothesis, ...references].map((line) => tokenize(options.lowercase ? line.toLowerCase() : line));
  const [own, ...others] = numberWords(tokens);
  const lengths = others.map((symbols) => symbols.length);
  const [closest] = lengths.sort((a, b) => Math.abs(a - own.length) - Math.abs(b - own.length) || a - b);
  matcher.setHypothesis(own);
  return [own.length, closest, ...matcher.matches(others), ...ORDERS.map((order) => ngramCount(own.length, order))];
}

/** With `effectiveOrder`, meant for single sentences, the orders that the hypothesis is too short for are left out. */
export function bleuScore(totals: Totals, smoothing: BleuSmoothing = {}, effectiveOrder = false): number {
  if (totals[MATCHES] === 0) return 0;
  const { smooth = 'exp' } = smoothing;
  const smoothValue = smoothValueOf(smoothing) ?? 0;
  let logSum = 0;
  let orders = 0;
  let unmatchedOrders = 0;
  for (; orders < ORDERS.length; orders++) {
    const added = smooth === 'add-k' && orders > 0 ? smoothValue : 0;
    const ngrams = totals[NGRAMS + orders] + added;
    if (ngrams === 0) break;
    let matches = totals[MATCHES + orders] + added;
    if (matches === 0 && smooth === 'exp') matches = 0.5 ** ++unmatchedOrders;
    if (matches === 0 && smooth === 'floor') matches = smoothValue;
    logSum += Math.log(matches / ngrams);
  }
  if (orders < ORDERS.length && !effectiveOrder) return 0;
  return 100 * brevityPenalty(totals) * Math.exp(logSum / orders);
}

/** Undefined for the methods that take no value. */
export function smoothValueOf({ smooth, smoothValue }: BleuSmoothing): number | undefined {
  if (smooth === 'floor') return smoothValue ?? 0.1;
  return smooth === 'add-k' ? (smoothValue ?? 1) : undefined;
}

/** What is usually printed beside the score. The precisions are not smoothed. */
export function bleuDetails(totals: Totals): Record<string, number | number[]> {
  return {
    precisions: ORDERS.map((_, index) => (100 * totals[MATCHES + index]) / (totals[NGRAMS + index] || 1)),
    brevity_penalty: brevityPenalty(totals),
    hypothesis_length: totals[HYPOTHESIS_LENGTH],
    reference_length: totals[REFERENCE_LENGTH],
  };
}

function brevityPenalty(totals: Totals): number {
  if (totals[HYPOTHESIS_LENGTH] >= totals[REFERENCE_LENGTH]) return 1;
  return Math.exp(1 - totals[REFERENCE_LENGTH] / totals[HYPOTHESIS_LENGTH]);
}
