/** Subword pieces and their ids. */

export const PAD = 0;
export const UNKNOWN = 1;
export const START = 2;
export const END = 3;
const SPECIALS = ['<pad>', '<unk>', '<s>', '</s>'];

export class Vocabulary {
  readonly #pieces = [...SPECIALS];
  /** Without the special pieces: text that spells one of them is ordinary text. */
  readonly #ids = new Map<string, number>();

  /** `pieces` is what `pieces` gave: the special ones first. */
  constructor(pieces: readonly string[] = []) {
    for (const piece of pieces.slice(SPECIALS.length)) this.add(piece);
  }

  get pieces(): readonly string[] {
    return this.#pieces;
  }

  /** The piece's id, which is new if the piece is. */
  add(piece: string): number {
    let id = this.#ids.get(piece);
    if (id === undefined) {
      id = this.#pieces.push(piece) - 1;
      this.#ids.set(piece, id);
    }
    return id;
  }

  idOf(piece: string): number {
    return this.#ids.get(piece) ?? UNKNOWN;
  }

  idsOf(pieces: readonly string[]): number[] {
    return pieces.map((piece) => this.idOf(piece));
  }
}
