/** Merges the two directions' alignments of one sentence pair, by the heuristics of Koehn et al. (2005). */
import type { Link } from './links.js';
import { UNALIGNED } from './pass.js';

export type Heuristic =
  'grow-diag-final-and' | 'grow-diag-final' | 'grow-diag' | 'intersection' | 'union' | 'forward' | 'reverse';

/** `forward` gives each target word's source position, and `reverse` each source word's target position. */
export function symmetrize(forward: Int32Array, reverse: Int32Array, heuristic: Heuristic): Link[] {
  const inForward = (link: Link): boolean => forward[link.target] === link.source;
  const inReverse = (link: Link): boolean => reverse[link.source] === link.target;
  const union = unionOf(forward, reverse);
  if (heuristic === 'union') return union;
  if (heuristic === 'forward') return union.filter(inForward);
  if (heuristic === 'reverse') return union.filter(inReverse);

  const kept = new KeptLinks(reverse.length, forward.length);
  let rest = kept.take(union, (link) => inForward(link) && inReverse(link));
  if (heuristic !== 'intersection') {
    for (let before = -1; rest.length !== before; ) {
      before = rest.length;
      rest = kept.take(rest, (link) => kept.freeEnds(link) > 0 && kept.touches(link));
    }
  }
  if (heuristic === 'grow-diag-final' || heuristic === 'grow-diag-final-and') {
    const freeEnds = heuristic === 'grow-diag-final' ? 1 : 2;
    for (const inDirection of [inForward, inReverse]) {
      rest = kept.take(rest, (link) => inDirection(link) && kept.freeEnds(link) >= freeEnds);
    }
  }
  return kept.links.sort(inOrder);
}

function unionOf(forward: Int32Array, reverse: Int32Array): Link[] {
  const links: Link[] = [];
  for (let target = 0; target < forward.length; target++) {
    if (forward[target] !== UNALIGNED) links.push({ source: forward[target], target });
  }
  for (let source = 0; source < reverse.length; source++) {
    const target = reverse[source];
    if (target !== UNALIGNED && forward[target] !== source) links.push({ source, target });
  }
  return links.sort(inOrder);
}

function inOrder(a: Link, b: Link): number {
  return a.source - b.source || a.target - b.target;
}

class KeptLinks {
  readonly links: Link[] = [];
  readonly #targetsOf: (number[] | undefined)[];
  readonly #targetLinked: boolean[];

  constructor(sourceLength: number, targetLength: number) {
    this.#targetsOf = new Array(sourceLength).fill(undefined);
    this.#targetLinked = new Array(targetLength).fill(false);
  }

  /** Keeps each wanted link at once, so that it bears on the next, and returns the others. */
  take(candidates: readonly Link[], wanted: (link: Link) => boolean): Link[] {
    const others: Link[] = [];
    for (const link of candidates) {
      if (wanted(link)) this.#keep(link);
      else others.push(link);
    }
    return others;
  }

  /** How many of the link's two words have no link yet. */
  freeEnds({ source, target }: Link): number {
    return (this.#targetsOf[source] ? 0 : 1) + (this.#targetLinked[target] ? 0 : 1);
  }

  /** Whether a kept link lies next to this one, diagonals included. */
  touches({ source, target }: Link): boolean {
    for (let row = Math.max(0, source - 1); row <= source + 1; row++) {
      if (this.#targetsOf[row]?.some((column) => Math.abs(column - target) <= 1)) return true;
    }
    return false;
  }

  #keep(link: Link): void {
    this.links.push(link);
    this.#targetsOf[link.source] ??= [];
    this.#targetsOf[link.source]?.push(link.target);
    this.#targetLinked[link.target] = true;
  }
}
