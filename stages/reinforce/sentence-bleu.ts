/** Equation 4 of Kumari et al. (2021), who name no smoothing. This is that of Nguyen, Daumé and Boyd-Graber (2017). */
import { NgramMatcher, ngramCount, type Symbols } from '../eval/ngram-matcher.js';

const ORDERS = 4;
const matcher = new NgramMatcher(ORDERS);

/** From 0 to 1, on a model's pieces with their END. Every count gains one, so no sample scores 0 and teaches nothing. */
export function sentenceBleu(sample: Symbols, reference: Symbols): number {
  matcher.setHypothesis(sample);
  const precisions = matcher
    .matches([reference])
    .map((found, i) => (found + 1) / (ngramCount(sample.length, i + 1) + 1));
  const brevity = Math.exp(1 - Math.max(1, (reference.length + 1) / (sample.length + 1)));
  return brevity * precisions.reduce((a, b) => a * b) ** (1 / ORDERS);
}
