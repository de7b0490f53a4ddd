/**
 * The model's preference for links near the diagonal (Dyer, Chahuneau and Smith, 2013). Word j of m, counted from 1,
 * comes from word i of n with a weight of exp(-tension × |i/n - j/m|).
 */

/** For each position i of a sentence: exp(tension × i/n) and its inverse. A weight is a product of two, with no exp. */
export interface Ramp {
  readonly rising: Float64Array;
  readonly falling: Float64Array;
}

export class Ramps {
  readonly #tension: number;
  readonly #byLength: Ramp[] = [];

  constructor(tension: number) {
    this.#tension = tension;
  }

  of(length: number): Ramp {
    this.#byLength[length] ??= this.#build(length);
    return this.#byLength[length];
  }

  #build(length: number): Ramp {
    const rising = new Float64Array(length).map((_, index) => Math.exp((this.#tension * (index + 1)) / length));
    return { rising, falling: rising.map((value) => 1 / value) };
  }
}
