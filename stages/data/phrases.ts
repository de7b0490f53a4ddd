/** A listed phrase is mined as one word. */
import { foldWord, type WordList } from '../eval/word-list.js';

export interface Grouped {
  /** The tokens, with those of each listed phrase joined by spaces. */
  readonly words: readonly string[];
  /** For each token, its place in `words`. */
  readonly places: readonly number[];
}

export function groupPhrases(tokens: readonly string[], list: WordList): Grouped {
  const folded = tokens.map(foldWord);
  const spans = list.spansIn(folded.join(' '));
  const words: string[] = [];
  let offset = 0;
  const places = tokens.map((token, i) => {
    const continues = spans.some(({ start, end }) => start < offset && offset < end);
    offset += folded[i].length + 1;
    return words.push(continues ? `${words.pop()} ${token}` : token) - 1;
  });
  return { words, places };
}
