/** Picks among the entries of a gather, which are named like `lr=0.1,seed=2`. */
import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { LOWER_WORDS, type selectBest } from './definitions.js';

const LOWER_IS_BETTER = new RegExp(`(^|[^a-z])(${LOWER_WORDS.join('|')})([^a-z]|$)`, 'i');

const pairsOf = (entry: string): string[] => entry.split(',');
const axisOf = (pair: string): string => pair.split('=')[0];
const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Undefined for a run that gave no finite number, as one that diverged does. */
async function readScore(path: string, metric: string): Promise<number | undefined> {
  let metrics: Metrics;
  try {
    metrics = { ...JSON.parse(new TextDecoder().decode(await readFile(path))) };
  } catch {
    throw new InputError(`${path} is not a JSON object of metrics; gather $STAGE.metrics`);
  }
  const score = metrics[metric];
  if (typeof score === 'number' || score === null) return score ?? undefined;
  const names = Object.keys(metrics).filter((name) => typeof metrics[name] === 'number');
  throw new InputError(`${path} has no number "${metric}"; it has ${names.join(', ') || 'none'}`);
}

/** The mean of each group of entries that differ only in their replicates. It is NaN if any of them has no score. */
function meansOverReplicates(scores: ReadonlyMap<string, number>, replicates: readonly string[]): Map<string, number> {
  const groups = new Map<string, number[]>();
  for (const [entry, score] of scores) {
    const group = pairsOf(entry)
      .filter((pair) => !replicates.includes(axisOf(pair)))
      .join(',');
    groups.set(group, [...(groups.get(group) ?? []), score]);
  }
  return new Map([...groups].map(([group, values]) => [group, mean(values)]));
}

export async function pickBest({ inputs, settings, outputs, warn }: JobOf<typeof selectBest>): Promise<Metrics> {
  const { metric, prefer, replicates = [] } = settings;
  const sign = prefer === 'lowest' || (prefer === 'auto' && LOWER_IS_BETTER.test(metric)) ? -1 : 1;
  // The sort is stable, so a tie goes to the first by name.
  const bestOf = (scores: Iterable<[string, number]>): [string, number] | undefined =>
    [...scores].filter(([, score]) => !Number.isNaN(score)).sort(([, a], [, b]) => sign * (b - a))[0];

  const scores = new Map<string, number>();
  for (const entry of (await readdir(inputs.metrics)).sort()) {
    const score = await readScore(join(inputs.metrics, entry), metric);
    if (score === undefined) warn(`${entry} has no finite ${metric}, so it is passed over`);
    scores.set(entry, score ?? Number.NaN);
  }
  const means = meansOverReplicates(scores, replicates);
  const [chosen, score] = bestOf(means) ?? [];
  if (chosen === undefined || score === undefined) throw new InputError(`no candidate has a finite ${metric}`);

  const winners = [...scores].filter(
    ([entry]) => chosen === '' || pairsOf(chosen).every((pair) => pairsOf(entry).includes(pair)),
  );
  const candidates = (await readdir(inputs.candidates)).sort();
  // Where the candidates differ in their replicates too, the best of those stands for the winner.
  const matching = winners.flatMap(([entry, own]): [string, number][] =>
    candidates
      .filter((candidate) => pairsOf(candidate).every((pair) => pairsOf(entry).includes(pair)))
      .map((candidate) => [candidate, own]),
  );
  const [best] = bestOf(matching) ?? [];
  if (best === undefined) {
    throw new InputError(
      `the best metrics are those of ${winners[0][0]}, but the candidates are ${candidates.join('; ')}: gather both over the same axes`,
    );
  }
  await cp(join(inputs.candidates, best), outputs.best, { recursive: true, dereference: true });
  return {
    score,
    chosen: chosen || best,
    means: Object.fromEntries([...means].map(([group, value]) => [group, Number.isNaN(value) ? null : value])),
  };
}
