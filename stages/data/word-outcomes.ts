/** Decides what became of each listed word in one translation. */
import type { Link } from '../align/links.js';
import type { WordList } from '../eval/word-list.js';

export type OutcomeKind = 'correct' | 'confused' | 'replaced' | 'missing' | 'extra';

/** The two words concerned, as positions in their sentences. A word with no counterpart stands alone. */
export interface Outcome {
  readonly kind: OutcomeKind;
  readonly reference?: number;
  readonly hypothesis?: number;
}

/**
 * Takes folded tokens, and links from hypothesis to reference. Each word is paired at most once, the surest pairs
 * first. The outcomes follow the reference's order, with extra words last.
 */
export function wordOutcomes(
  hypothesis: readonly string[],
  reference: readonly string[],
  links: readonly Link[],
  list: WordList,
): Outcome[] {
  const inHypothesis = hypothesis.map((token) => list.positionOf(token));
  const inReference = reference.map((token) => list.positionOf(token));
  const [hypothesisListed, referenceListed] = [listedPositions(inHypothesis), listedPositions(inReference)];
  if (hypothesisListed.length + referenceListed.length === 0) return [];
  const outcomes: (Outcome | undefined)[] = reference.map(() => undefined);
  const used = new Set<number>();
  const pair = (kind: OutcomeKind, candidates: readonly Link[], fits: (link: Link) => boolean): void => {
    for (const link of candidates) {
      const { source, target } = link;
      if (inReference[target] < 0 || outcomes[target] || used.has(source) || !fits(link)) continue;
      outcomes[target] = { kind, reference: target, hypothesis: source };
      used.add(source);
    }
  };
  const leftInHypothesis = (): number[] => hypothesisListed.filter((at) => !used.has(at));
  const leftInReference = (): number[] => referenceListed.filter((at) => !outcomes[at]);
  const same = ({ source, target }: Link): boolean => inHypothesis[source] === inReference[target];
  const listed = ({ source }: Link): boolean => inHypothesis[source] >= 0;
  const linksOf = (at: number): Link[] => links.filter(({ source }) => source === at);

  pair('correct', links, same);
  pair('confused', links, listed);
  if (leftInReference().length > 0) {
    // The word may be there after all, but moved, or missed by the aligner.
    const anywhere = leftInReference().flatMap((target) => leftInHypothesis().map((source) => ({ source, target })));
    pair('correct', anywhere, same);
    // Aligners often leave two different words unlinked, though their neighbours show that they fill the same place.
    const samePlace = besideLinks(links, hypothesis.length, reference.length);
    pair('confused', samePlace, listed);
    // They also hang a dropped word on its neighbour, which does not replace it if it stands for itself already.
    pair(
      'replaced',
      links,
      ({ source }) => !linksOf(source).some((own) => reference[own.target] === hypothesis[source]),
    );
    pair('replaced', samePlace, ({ source }) => linksOf(source).length === 0);
  }

  for (const at of leftInReference()) outcomes[at] = { kind: 'missing', reference: at };
  const extra = leftInHypothesis().map((at): Outcome => ({ kind: 'extra', hypothesis: at }));
  return [...outcomes.filter((outcome) => outcome !== undefined), ...extra];
}

function listedPositions(positionsInList: readonly number[]): number[] {
  const listed: number[] = [];
  for (let at = 0; at < positionsInList.length; at++) if (positionsInList[at] >= 0) listed.push(at);
  return listed;
}

/** The pairs of words that come just before or just after two linked words, or that start or end both sentences. */
function besideLinks(links: readonly Link[], sourceLength: number, targetLength: number): Link[] {
  const anchors = [{ source: -1, target: -1 }, ...links, { source: sourceLength, target: targetLength }];
  const beside: Link[] = [];
  const add = (source: number, target: number): void => {
    if (source >= 0 && source < sourceLength && target >= 0 && target < targetLength) beside.push({ source, target });
  };
  for (const { source, target } of anchors) {
    add(source - 1, target - 1);
    add(source + 1, target + 1);
  }
  return beside;
}
