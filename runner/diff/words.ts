/** Marks the words in which two sentences differ. */
import { diffArrays } from 'diff';

export interface Piece {
  readonly text: string;
  readonly isChanged: boolean;
}

/** Past this many edits, the marks would be slow to find and would tell a reader nothing. */
const MOST_EDITS = 400;

/** It never parts a letter from its vowel sign, and finds the words of scripts that have no spaces. */
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Each word keeps the space after it, so that spaces alone are never what two sentences have in common. */
function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const { segment } of segmenter.segment(text)) {
    if (segment.trim() === '' && words.length > 0) words[words.length - 1] += segment;
    else words.push(segment);
  }
  return words;
}

/** The pieces of each side join to give its text. */
export function markedPair(a: string, b: string): [Piece[], Piece[]] {
  const words = [a, b].map(wordsOf);
  const [first, second] = words.map((side) => side.map((word) => word.trimEnd()));
  const changes = diffArrays(first, second, { maxEditLength: MOST_EDITS });
  if (!changes) return [[{ text: a, isChanged: true }], [{ text: b, isChanged: true }]];
  const piecesOf = (own: string[], others: 'added' | 'removed'): Piece[] =>
    changes
      .filter((change) => !change[others])
      .flatMap(({ count, added, removed }) => {
        const text = own.splice(0, count).join('');
        const core = added || removed ? text.trimEnd() : '';
        return [
          { text: core, isChanged: true },
          { text: text.slice(core.length), isChanged: false },
        ];
      })
      .filter(({ text }) => text !== '');
  return [piecesOf(words[0], 'added'), piecesOf(words[1], 'removed')];
}
