import { type Codes, END_OF_WORD } from './codes.js';

/** Numbers for BPE symbols, which are far quicker to compare and to look up than strings. */
export class Symbols {
  readonly texts: string[] = [];
  readonly #ids = new Map<string, number>();
  /** The ids of single characters, by twice the code point, plus 1 at the end of a word. */
  readonly #characters = new Map<number, number>();

  /** Gives a new symbol the next number. */
  idOf(text: string): number {
    let id = this.#ids.get(text);
    if (id === undefined) {
      id = this.texts.push(text) - 1;
      this.#ids.set(text, id);
    }
    return id;
  }

  /** The symbols that a word starts from: its characters, and the mark of its end. */
  spell(word: string, version: Codes['version']): number[] {
    const ids: number[] = [];
    for (let at = 0; at < word.length; ) {
      const code = word.codePointAt(at) ?? 0;
      at += code > 0xffff ? 2 : 1;
      const marked = at === word.length && version === '0.2';
      const key = 2 * code + (marked ? 1 : 0);
      let id = this.#characters.get(key);
      if (id === undefined) {
        id = this.idOf(String.fromCodePoint(code) + (marked ? END_OF_WORD : ''));
        this.#characters.set(key, id);
      }
      ids.push(id);
    }
    if (version === '0.1') ids.push(this.idOf(END_OF_WORD));
    return ids;
  }
}
