/**
 * Translation edit rate (Snover et al., 2006): insertions, deletions, substitutions and shifts of phrases, per
 * reference word. Shifts are found greedily, so the limits and the order of ties are part of the score; they are
 * sacreBLEU's.
 */
import { splitWords } from '../io/words.js';
import type { Totals } from './counts.js';
import { EditDistance, type EditPath } from './edit-distance.js';
import { numberWords, type Symbols } from './ngram-matcher.js';

export const TER_WIDTH = 2;

const MAX_PHRASE_WORDS = 10;
const MAX_SHIFT_DISTANCE = 50;
/** For one sentence, over all rounds. The round that reaches it is dropped. */
const MAX_SHIFTS_TRIED = 1000;

/** Moves `length` words from `start` to just before the word now at `target`. */
interface Shift {
  readonly start: number;
  readonly length: number;
  readonly target: number;
}

/** The fewest edits that give any reference, and the words of all references. Letter case does not count. */
export function terCounts(hypothesis: string, references: readonly string[]): number[] {
  const [own, ...others] = numberWords([hypothesis, ...references].map((line) => splitWords(line.toLowerCase())));
  const edits = Math.min(...others.map((reference) => countEdits(own, reference)));
  return [edits, others.reduce((words, reference) => words + reference.length, 0)];
}

/** Edits per hundred words of the average reference. Lower is better, and it can pass 100. */
export function terScore(totals: Totals, referenceCount: number): number {
  if (totals[1] === 0) return totals[0] > 0 ? 100 : 0;
  return 100 * (totals[0] / (totals[1] / referenceCount));
}

function countEdits(hypothesis: Symbols, reference: Symbols): number {
  if (hypothesis.length === 0 || reference.length === 0) return hypothesis.length + reference.length;
  const table = new EditDistance(hypothesis.length, reference);
  const words = [...hypothesis];
  let triesLeft = MAX_SHIFTS_TRIED;
  for (let shiftsMade = 0; ; shiftsMade++) {
    const distance = table.measure(words);
    const shifts = promisingShifts(words, reference, table.path(), triesLeft);
    triesLeft -= shifts.length;
    if (triesLeft <= 0) return shiftsMade + distance;

    let best: Rewrite | undefined;
    let bestDistance = distance;
    shifts.sort((a, b) => b.length - a.length || a.start - b.start || a.target - b.target);
    for (const shift of shifts) {
      const rewrite = rewriteOf(words, shift);
      const shiftedDistance = table.measureWith(rewrite.start, rewrite.words);
      if (shiftedDistance < bestDistance) [best, bestDistance] = [rewrite, shiftedDistance];
    }
    if (!best) return shiftsMade + distance;
    words.splice(best.start, best.words.length, ...best.words);
  }
}

/** Shifts that take a misplaced phrase to where the reference has it and lacks it. Stops soon after `limit`. */
function promisingShifts(words: Symbols, reference: Symbols, path: EditPath, limit: number): Shift[] {
  const shifts: Shift[] = [];
  for (let start = 0; start < words.length && shifts.length < limit; start++) {
    const lastPlace = Math.min(start + MAX_SHIFT_DISTANCE, reference.length - 1);
    for (let place = Math.max(0, start - MAX_SHIFT_DISTANCE); place <= lastPlace; place++) {
      const maxLength = Math.min(MAX_PHRASE_WORDS, words.length - start, reference.length - place);
      let misplaced = false;
      let lacking = false;
      for (let length = 1; length <= maxLength; length++) {
        if (words[start + length - 1] !== reference[place + length - 1]) break;
        misplaced ||= !path.hypothesisRight[start + length - 1];
        lacking ||= !path.referenceRight[place + length - 1];
        const ontoItself = path.passed[place] > start && path.passed[place] <= start + length;
        if (!misplaced || !lacking || ontoItself) continue;
        for (const target of targetsNear(path, place, length)) shifts.push({ start, length, target });
      }
    }
  }
  return shifts;
}

/** The distinct places in the hypothesis that lie before, inside and after a phrase of the reference. */
function targetsNear({ passed }: EditPath, place: number, length: number): Set<number> {
  return new Set([place === 0 ? 0 : passed[place - 1], ...passed.slice(place, place + length)]);
}

/** The stretch of the hypothesis that a shift changes, as it would read afterwards. */
interface Rewrite {
  readonly start: number;
  readonly words: Symbols;
}

function rewriteOf(words: Symbols, { start, length, target }: Shift): Rewrite {
  const end = start + length;
  const phrase = words.slice(start, end);
  if (target < start) return { start: target, words: phrase.concat(words.slice(target, start)) };
  // A target inside the phrase, or at its end, counts among the words that are left once the phrase is lifted out.
  return { start, words: words.slice(end, target > end ? target : target + length).concat(phrase) };
}
