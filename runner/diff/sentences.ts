/** The sentences whose own scores gained and lost most between two variants. */
import { type Job, nameOf } from '../expand/job.js';
import { type Column, isFinal } from '../table/model.js';
import type { Study } from '../table/study.js';
import { variantWords } from '../table/variants.js';
import type { ScorePair } from './compare.js';
import { gainsOf } from './gains.js';

export interface SentencePair {
  /** From 1. */
  readonly line: number;
  readonly context: Readonly<Record<string, string>>;
  readonly a: { readonly text: string; readonly score: number };
  readonly b: { readonly text: string; readonly score: number };
}

export interface SentenceChanges {
  readonly column: Column;
  /** The two jobs, since the sentences are those of one replicate. */
  readonly jobs: readonly [string, string];
  readonly counts: Readonly<Record<'sentences' | 'differ' | 'gained' | 'lost', number>>;
  readonly gained: readonly SentencePair[];
  readonly lost: readonly SentencePair[];
}

/** The first replicate that both have finished or, if they have none in common, the first of each. */
function jobsToShow({ project }: Study, { a, b }: ScorePair): [Job, Job] | undefined {
  const [first, second] = [a, b].map((cell) => cell?.runs.filter(({ state }) => isFinal(state)) ?? []);
  const pairs = first.flatMap((one) => second.map((other) => [one, other]));
  const pair = pairs.find(([one, other]) => variantWords(one.replicate) === variantWords(other.replicate)) ?? pairs[0];
  return pair && [project.jobs[pair[0].job], project.jobs[pair[1].job]];
}

/** `scores` are those of one stage. */
export async function sentenceChanges(
  study: Study,
  scores: readonly ScorePair[],
  limit: number,
): Promise<SentenceChanges[]> {
  const jobs = jobsToShow(study, scores[0]);
  if (!jobs) return [];
  const [a, b] = [await study.sentences(jobs[0]), await study.sentences(jobs[1])];
  if (!a || !b) return [];
  const [one, other] = [await study.evidence(jobs[0]), await study.evidence(jobs[1])];
  if (a.output.length !== b.output.length || one?.testSet !== other?.testSet) return [];
  const [column] = Object.keys(b.scores)
    .filter((metric) => a.scores[metric])
    .flatMap((metric) => scores.find((pair) => pair.column.metric === metric)?.column ?? []);
  if (!column) return [];

  const [before, after] = [a.scores[column.metric], b.scores[column.metric]];
  const gains = gainsOf(before, after, column.better);
  const [gained, lost] = [1, -1].map((sign) =>
    [...gains.keys()].filter((row) => sign * gains[row] > 0).sort((x, y) => sign * (gains[y] - gains[x])),
  );
  const pairOf = (row: number): SentencePair => ({
    line: row + 1,
    context: Object.fromEntries(Object.entries(b.context).map(([title, lines]) => [title, lines[row]])),
    a: { text: a.output[row], score: before[row] },
    b: { text: b.output[row], score: after[row] },
  });
  const differ = b.output.filter((text, row) => text !== a.output[row]).length;
  return [
    {
      column,
      jobs: [nameOf(jobs[0]), nameOf(jobs[1])],
      counts: { sentences: gains.length, differ, gained: gained.length, lost: lost.length },
      gained: gained.slice(0, limit).map(pairOf),
      lost: lost.slice(0, limit).map(pairOf),
    },
  ];
}
