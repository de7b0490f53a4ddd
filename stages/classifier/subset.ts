import type { Values } from '../engine/graph.js';
import { rowsAt } from '../model/layout.js';

type Table = Values<Float32Array>;

/**
 * Numbers anew the pieces that some text uses, so that the engine holds only their embeddings. Adam never moves a
 * weight that has had no gradient, so training on these rows gives what training on the whole table would.
 */
export class PieceSubset {
  /** By new id. The first is padding, which nothing attends to: any row will do for it. */
  readonly #old = [0];
  readonly #new = new Map<number, number>();

  get size(): number {
    return this.#old.length;
  }

  /** The piece's new id. */
  add(id: number): number {
    let own = this.#new.get(id);
    if (own === undefined) {
      own = this.#old.push(id) - 1;
      this.#new.set(id, own);
    }
    return own;
  }

  rowsOf({ shape, data }: Table): Table {
    return { shape: [this.size, ...shape.slice(1)], data: rowsAt(data, data.length / shape[0], this.#old) };
  }

  /** Writes rows back into the whole table, and returns it. */
  putBack({ data: rows }: Table, table: Table): Table {
    const width = rows.length / this.size;
    for (const [id, own] of this.#new) table.data.set(rows.subarray(own * width, (own + 1) * width), id * width);
    return table;
  }
}
