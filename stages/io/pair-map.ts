/**
 * A hash table with open addressing, from two 32-bit integers to one that is not negative. Far quicker and smaller
 * than a Map, and not limited to its 16 million entries.
 */
export class PairMap {
  /** Three numbers a slot: left, right, and the value plus 1. */
  #slots = new Int32Array(3 << 10);
  #mask = (1 << 10) - 1;
  #size = 0;

  get size(): number {
    return this.#size;
  }

  /** -1 if the pair is absent. */
  get(left: number, right: number): number {
    return this.#slots[this.#find(left, right) + 2] - 1;
  }

  /** The pair must be absent. */
  add(left: number, right: number, value: number): void {
    const slot = this.#find(left, right);
    this.#slots[slot] = left;
    this.#slots[slot + 1] = right;
    this.#slots[slot + 2] = value + 1;
    if (++this.#size * 2 > this.#mask) this.#grow();
  }

  #find(left: number, right: number): number {
    const slots = this.#slots;
    const hash = Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b);
    for (let index = hash ^ (hash >>> 15); ; index++) {
      const slot = 3 * (index & this.#mask);
      if (slots[slot + 2] === 0 || (slots[slot] === left && slots[slot + 1] === right)) return slot;
    }
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    this.#mask = this.#mask * 2 + 1;
    this.#size = 0;
    for (let slot = 0; slot < old.length; slot += 3) {
      if (old[slot + 2] !== 0) this.add(old[slot], old[slot + 1], old[slot + 2] - 1);
    }
  }
}
