/** Numbers for BPE symbols, and a table keyed by pairs of them: far quicker than joining and hashing strings. */

export class Symbols {
  readonly texts: string[] = [];
  readonly #ids = new Map<string, number>();

  /** Gives a new symbol the next number. */
  idOf(text: string): number {
    let id = this.#ids.get(text);
    if (id === undefined) {
      id = this.texts.push(text) - 1;
      this.#ids.set(text, id);
    }
    return id;
  }
}

export class PairMap<Value> {
  readonly #byLeft: (Map<number, Value> | undefined)[] = [];

  get(left: number, right: number): Value | undefined {
    return this.#byLeft[left]?.get(right);
  }

  set(left: number, right: number, value: Value): void {
    while (this.#byLeft.length <= left) this.#byLeft.push(undefined);
    this.#byLeft[left] ??= new Map();
    this.#byLeft[left].set(right, value);
  }
}
