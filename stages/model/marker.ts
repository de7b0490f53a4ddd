import { foldWord, type WordList } from '../eval/word-list.js';
import { undoBpe } from '../text/bpe.js';
import type { Marker } from './batches.js';
import { endsWord } from './text.js';
import type { Vocabulary } from './vocabulary.js';

/** Marks every piece of the listed words and phrases. Only whole words match: not the "it" of "bene@@ f@@ it". */
export function markWords(list: WordList, vocabulary: Vocabulary): Marker {
  const mostWords = Math.max(...list.words.map((entry) => entry.split(' ').length));
  return (reference, marks) => {
    const pieces = Array.from(reference, (id) => vocabulary.pieces[id]);
    const bounds = [0, ...pieces.flatMap((piece, i) => (endsWord(piece) ? [i + 1] : []))];
    for (const [word, start] of bounds.entries()) {
      for (const end of bounds.slice(word + 1, word + 1 + mostWords)) {
        if (list.positionOf(foldWord(undoBpe(pieces.slice(start, end).join(' ')))) >= 0) marks.fill(1, start, end);
      }
    }
  };
}
