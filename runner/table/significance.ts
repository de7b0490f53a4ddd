/**
 * Whether two variants differ by more than chance. Chance comes in twice: in which sentences the test set happens to
 * have, and in how each replicate happened to train. Each gives a margin by Student's t, and the squares of the two are
 * added. Pooling their degrees of freedom instead would raise too many false alarms with three seeds.
 */
import type { Comparison, Test } from './model.js';
import { centredSum, meanOf, varianceOf } from './moments.js';
import { criticalT, LEAST_P, twoSidedP } from './student.js';

/** One replicate's score. */
export interface Sample {
  readonly replicate: string;
  readonly value: number;
  readonly sentences?: { readonly testSet: string; readonly values: ArrayLike<number> };
}

/** One source of variance in the difference. */
interface Component {
  readonly variance: number;
  readonly degrees: number;
}

export const OTHER_SENTENCES = 'the two were scored on different sentences';

const ofMean = (values: ArrayLike<number>): Component => ({
  variance: varianceOf(values) / values.length,
  degrees: values.length - 1,
});

/** Replicates are paired if both sides have the same ones, since they may then share a parent, such as a model. */
function replicateComponents(baseline: readonly Sample[], system: readonly Sample[]): Component[] {
  const partners = new Map(baseline.map(({ replicate, value }) => [replicate, value]));
  const isPaired = baseline.length === system.length && system.every(({ replicate }) => partners.has(replicate));
  const lists = isPaired
    ? [system.map(({ replicate, value }) => value - (partners.get(replicate) as number))]
    : [baseline, system].map((side) => side.map(({ value }) => value));
  return lists.filter(({ length }) => length > 1).map(ofMean);
}

/**
 * Where only a few sentences differ, the variance is known far less well than their whole number suggests, so the
 * degrees of freedom come from the fourth moment.
 */
function ofSentences(differences: Float64Array): Component {
  const { variance, degrees } = ofMean(differences);
  const squares = centredSum(differences, 2) ** 2;
  const spread = centredSum(differences, 4) - squares / differences.length;
  return { variance, degrees: spread > 0 ? Math.min(degrees, Math.floor((2 * squares) / spread)) : degrees };
}

/** One for each test set, since replicates may be folds. Undefined unless both sides have the same sets. */
function sentenceComponents(baseline: readonly Sample[], system: readonly Sample[]): Component[] | undefined {
  const all = [...baseline, ...system].flatMap(({ sentences }) => sentences ?? []);
  if (all.length < baseline.length + system.length) return [];
  const components: Component[] = [];
  for (const [testSet, length] of new Map(all.map(({ testSet, values }) => [testSet, values.length]))) {
    const [before, after] = [baseline, system].map((side) => {
      const own = side.flatMap(({ sentences }) => (sentences?.testSet === testSet ? sentences : []));
      const means = new Float64Array(length);
      for (const { values } of own) for (let at = 0; at < length; at++) means[at] += values[at] / side.length;
      return { share: own.length / side.length, means };
    });
    if (before.share !== after.share) return undefined;
    if (length > 1) components.push(ofSentences(after.means.map((value, at) => value - before.means[at])));
  }
  return components;
}

/** The p-value is the level at which the margin just reaches the difference. A very small one may be overstated. */
function tTest(difference: number, components: readonly Component[]): Pick<Test, 'p' | 'interval'> {
  const marginAt = (p: number): number =>
    Math.sqrt(components.reduce((sum, { variance, degrees }) => sum + variance * criticalT(p, degrees) ** 2, 0));
  // It lies between those that the most and the fewest degrees of freedom would give, so with one source it is exact.
  const t = difference / Math.sqrt(components.reduce((sum, { variance }) => sum + variance, 0));
  const bounds = components.map(({ degrees }) => twoSidedP(t, degrees));
  let [low, high] = [Math.max(Math.min(...bounds), LEAST_P), Math.max(...bounds)];
  while (high > low * (1 + 1e-4)) {
    const middle = Math.sqrt(low * high);
    if (marginAt(middle) > Math.abs(difference)) low = middle;
    else high = middle;
  }
  const margin = marginAt(0.05);
  return { p: high, interval: [difference - margin, difference + margin] };
}

export function compareSamples(baseline: readonly Sample[], system: readonly Sample[]): Omit<Comparison, 'baseline'> {
  const [before, after] = [baseline, system].map((side) => meanOf(side.map(({ value }) => value)));
  const difference = after - before;
  const sentences = sentenceComponents(baseline, system);
  if (!sentences) return { difference, untested: OTHER_SENTENCES };
  const replicates = replicateComponents(baseline, system);
  const components = [...sentences, ...replicates];
  if (components.length === 0)
    return { difference, untested: 'there are no replicates, and no statistics by sentence' };
  if (components.some(({ variance }) => !Number.isFinite(variance)))
    return { difference, untested: 'the statistics by sentence are not all finite' };

  let over: Test['over'] = 'sentences and replicates';
  if (replicates.length === 0) over = 'sentences';
  if (sentences.length === 0) over = 'replicates';
  const rounding = 1e-10 * Math.max(Math.abs(before), Math.abs(after));
  if (components.some(({ variance }) => Math.sqrt(variance) > rounding))
    return { difference, test: { ...tTest(difference, components), over } };
  return Math.abs(difference) <= rounding
    ? { difference: 0, test: { p: 1, interval: [0, 0], over } }
    : { difference, untested: 'the difference never varies' };
}
