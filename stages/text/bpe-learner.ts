/** Learns byte-pair encoding (Sennrich et al. 2016): again and again, merge the most frequent pair of symbols. */
import TinyQueue from 'tinyqueue';
import { PairIndex } from './bpe-pairs.js';
import type { Codes, Merge } from './codes.js';
import { Symbols } from './symbols.js';

export interface LearnOptions {
  readonly merges: number;
  /** Learning stops when the best pair is rarer than this. Default: 2. */
  readonly minFrequency?: number;
  /** Makes `merges` the size of the whole vocabulary, characters included. */
  readonly totalSymbols?: boolean;
}

/** A pair with the count that it had when it was queued. */
interface Candidate {
  readonly pair: number;
  readonly count: number;
}

/** `length` is at least that of all the words together. Without it, they are gone through twice. */
export function learnCodes(
  words: Iterable<readonly [word: string, count: number]>,
  options: LearnOptions,
  length = [...words].reduce((sum, [word]) => sum + word.length, 0),
): Codes {
  const { minFrequency = 2 } = options;
  const symbols = new Symbols();
  const pairs = new PairIndex(length);
  for (const entry of words) pairs.addWord(symbols.spell(entry[0], '0.2'), entry[1]);
  const limit = options.merges - (options.totalSymbols ? symbols.texts.length : 0);

  const { texts } = symbols;
  const { left, right, count } = pairs;
  const byText = (a: number, b: number): number =>
    left[a] === left[b] ? byCodePoint(texts[right[a]], texts[right[b]]) : byCodePoint(texts[left[a]], texts[left[b]]);
  // subword-nmt gives a tie to the greatest pair.
  const queue = new TinyQueue<Candidate>([], (a, b) => b.count - a.count || byText(b.pair, a.pair));
  // Most pairs are too rare ever to be merged, so the queue holds only those that reach a floor, which sinks.
  let floor = count.subarray(0, pairs.size).reduce((highest, next) => Math.max(highest, next), minFrequency);
  const offer = (pair: number): void => {
    if (count[pair] >= floor) queue.push({ pair, count: count[pair] });
  };

  const merges: Merge[] = [];
  for (let offered = 0; merges.length < limit; ) {
    for (const pair of pairs.reaching(floor, offered)) offer(pair);
    offered = pairs.size;
    const best = queue.pop();
    if (!best) {
      if (floor === minFrequency) break;
      floor = Math.max(minFrequency, Math.floor(floor / 2));
      offered = 0;
      continue;
    }
    // A count only falls after the merge that made its pair, so it need be put right only at the head of the queue.
    if (best.count !== count[best.pair]) {
      offer(best.pair);
      continue;
    }
    const merge: Merge = [texts[left[best.pair]], texts[right[best.pair]]];
    merges.push(merge);
    pairs.merge(best.pair, texts.push(merge[0] + merge[1]) - 1);
  }
  return { version: '0.2', merges };
}

/** Python's order. JavaScript's `<` compares UTF-16 units, which puts an emoji before U+E000. */
function byCodePoint(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
