/** BERT's text processing, which gives the ids that the transformers library gives. */

export interface TextSettings {
  readonly lowercase: boolean;
  readonly strip_accents: boolean;
  /** Whether each Chinese character is a word of its own. */
  readonly split_chinese: boolean;
}

const UNKNOWN = '[UNK]';
const FIRST = '[CLS]';
const LAST = '[SEP]';
export const MASK = '[MASK]';
export const SPECIAL_PIECES = [UNKNOWN, FIRST, LAST, MASK];
/** Starts every piece but a word's first. */
export const JOINT = '##';
/** A longer word is unknown. */
const MOST_CHARACTERS = 100;

const UNSEEN = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\ufffd]/gu;
/** The ranges of Hugging Face's tokenizers, whose sixth starts 256 characters later than that of BERT's own code. */
const CHINESE =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
const PUNCTUATION = '\\p{P}$+<=>^`|~';
const WORD = new RegExp(`[${PUNCTUATION}]|[^\\s${PUNCTUATION}]+`, 'gu');

export function wordsOf(line: string, settings: TextSettings): string[] {
  let text = line.replace(UNSEEN, '');
  if (settings.split_chinese) text = text.replace(CHINESE, ' $& ');
  if (settings.strip_accents) text = text.normalize('NFD').replace(/\p{Mn}/gu, '');
  // Letter by letter, where JavaScript would give a word's last sigma its final form.
  if (settings.lowercase) text = text.replaceAll('Σ', 'σ').toLowerCase();
  return text.match(WORD) ?? [];
}

export class WordPiece {
  readonly #ids: ReadonlyMap<string, number>;

  constructor(
    readonly settings: TextSettings,
    readonly pieces: readonly string[],
  ) {
    this.#ids = new Map(pieces.map((piece, id) => [piece, id]));
  }

  /** For a piece that is in the vocabulary, as `SPECIAL_PIECES` always are. */
  idOf(piece: string): number {
    return this.#ids.get(piece) as number;
  }

  /** From [CLS] to [SEP], cut to `most` ids. Text that spells a special piece is ordinary text. */
  encode(line: string, most: number): { ids: number[]; isCut: boolean } {
    const inner = wordsOf(line, this.settings).flatMap((word) => this.#longestFirst(word));
    return { ids: [this.idOf(FIRST), ...inner.slice(0, most - 2), this.idOf(LAST)], isCut: inner.length > most - 2 };
  }

  #longestFirst(word: string): number[] {
    if (word.length > MOST_CHARACTERS && [...word].length > MOST_CHARACTERS) return [this.idOf(UNKNOWN)];
    const ids: number[] = [];
    for (let start = 0, end = word.length; start < word.length; ) {
      if (end === start) return [this.idOf(UNKNOWN)];
      const id = this.#ids.get((start > 0 ? JOINT : '') + word.slice(start, end));
      if (id === undefined) end--;
      else {
        ids.push(id);
        [start, end] = [end, word.length];
      }
    }
    return ids;
  }
}
