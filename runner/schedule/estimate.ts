/** How long things will take, judging by last time. */
import type { Job } from '../expand/job.js';
import { isElastic } from './capacity.js';
import type { Assessment } from './survey.js';

type Survey = ReadonlyMap<Job, Assessment>;

/** For a job that has never run. It only orders the queue, and is never shown. */
const guess = (job: Job): number => (isElastic(job) ? 60 : 1);

/** For each job, the seconds along the longest path from its start to the end of the run. */
export function longestPaths(survey: Survey, unknown: (job: Job) => number = guess): Map<Job, number> {
  const paths = new Map<Job, number>();
  const after = new Map<Job, number>();
  for (const [job, { status, seconds }] of [...survey].reverse()) {
    const path = (after.get(job) ?? 0) + (status === 'cached' ? 0 : (seconds ?? unknown(job)));
    paths.set(job, path);
    for (const parent of job.parents) after.set(parent, Math.max(after.get(parent) ?? 0, path));
  }
  return paths;
}

/**
 * The longest path, or all the work spread over the cores if that is more; a cluster has no number of cores. Jobs that
 * never ran count as nothing.
 */
export function estimateSeconds(survey: Survey, cpus: number | undefined): number {
  const longest = [...longestPaths(survey, () => 0).values()].reduce((most, path) => Math.max(most, path), 0);
  if (cpus === undefined) return longest;
  let work = 0;
  for (const [job, { status, seconds = 0 }] of survey) {
    if (status !== 'cached') work += seconds * (isElastic(job) ? cpus : Math.min(job.resources.cpus ?? 1, cpus));
  }
  return Math.max(longest, work / cpus);
}
