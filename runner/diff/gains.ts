import type { Direction } from '../stage.js';

/** What each sentence gained from `a` to `b`. A fall is a gain where lower is better. */
export function gainsOf(a: ArrayLike<number>, b: ArrayLike<number>, better: Direction | undefined): number[] {
  return Array.from(b, (score, row) => (better === 'lower' ? a[row] - score : score - a[row]));
}
