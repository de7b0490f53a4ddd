import { foldWord, type WordList } from '../eval/word-list.js';
import { undoBpe } from '../text/bpe.js';
import { spell } from '../text/sentencepiece.js';
import type { Marker } from './batches.js';
import { endsWord } from './text.js';
import { END, type Vocabulary } from './vocabulary.js';

/** Marks every piece of the listed words and phrases. Only whole words match: not the "it" of "bene@@ f@@ it". */
export function markWords(list: WordList, vocabulary: Vocabulary): Marker {
  const lengths = list.words.map((entry) => entry.split(' ').length);
  const mostWords = lengths.reduce((a, b) => Math.max(a, b));
  return (reference, marks) => {
    const pieces = Array.from(reference, (id) => vocabulary.pieces[id]);
    const bounds = [0, ...pieces.flatMap((piece, i) => (endsWord(piece) ? [i + 1] : []))];
    for (const [word, start] of bounds.entries()) {
      for (const [more, end] of bounds.slice(word + 1, word + 1 + mostWords).entries()) {
        const position = list.positionOf(foldWord(undoBpe(pieces.slice(start, end).join(' '))));
        // A listed word within these words is no reason to mark the others.
        if (position >= 0 && lengths[position] > more) marks.fill(1, start, end);
      }
    }
  };
}

/**
 * The same for SentencePiece, which is given text that no tokenizer has cut. So words are found in the text that the
 * pieces spell: in `▁" It ' s ▁bene f it .` that is "It" alone. A space that is a piece belongs to the word after it.
 */
export function markSpeltWords(list: WordList, vocabulary: Vocabulary): Marker {
  return (reference, marks) => {
    const texts = spell(Array.from(reference, (id) => (id > END ? vocabulary.pieces[id] : '\ufffd'))).map(foldWord);
    const spans = list.spansIn(texts.join(''));
    let to = 0;
    for (const [i, text] of texts.entries()) {
      // A byte that spells nothing yet stands where its character will.
      const from = text === ' ' ? to + 1 : to;
      to += text.length;
      if (spans.some(({ start, end }) => from < end && start < Math.max(to, from + 1))) marks[i] = 1;
    }
  };
}
