/** What would run, why, and for about how long. */
import type { Standing } from '../execute/slurm/standing.js';
import type { Job } from '../expand/job.js';
import { jobJson } from '../report/json.js';
import { describeProgress } from '../report/pace.js';
import { machineCpus } from '../schedule/capacity.js';
import { estimateSeconds } from '../schedule/estimate.js';
import { type Assessment, Surveyor } from '../schedule/survey.js';
import { Layout, shortKey } from '../store/layout.js';
import type { Objects } from '../store/objects.js';
import { type Store, withStore } from '../store/store.js';
import { forcedStages, openProject, type ProjectOptions } from './open.js';
import type { StatusRecord } from './records.js';

export interface Status {
  readonly survey: ReadonlyMap<Job, Assessment>;
  /** Of the jobs that are with a cluster. */
  readonly standings: ReadonlyMap<Job, Standing>;
  readonly seconds: number;
  readonly objects: Objects;
}

/** Asks Slurm about the jobs that are with it, and makes the answer their reason. */
async function askCluster(survey: Map<Job, Assessment>, { layout, claims }: Store): Promise<Map<Job, Standing>> {
  const submitted = [...survey].flatMap(([job, { submission, keyed }]) =>
    submission && keyed?.key ? { job, submission, key: keyed.key } : [],
  );
  if (submitted.length === 0) return new Map();
  const { standingsOf } = await import('../execute/slurm/standing.js');
  const standings = await standingsOf(new Map(submitted.map(({ key, submission }) => [layout.work(key), submission])));
  return new Map(
    submitted.map(({ job, key }) => {
      const standing = standings.get(layout.work(key)) as Standing;
      const words = [standing.words, standing.progress && describeProgress(standing.progress)].filter(Boolean);
      const advice = standing.isOver && !claims.holder(shortKey(key)) ? '; run again to collect it' : '';
      survey.set(job, { ...(survey.get(job) as Assessment), reason: words.join(', ') + advice });
      return [job, standing];
    }),
  );
}

export async function statusOf(file: string, stages: readonly string[], options: ProjectOptions): Promise<Status> {
  const project = await openProject(file, stages, options);
  const forced = forcedStages(project, options);
  return withStore(new Layout(options.artifacts), 'read', async (store) => {
    const survey = await new Surveyor(project, store, forced, true).survey();
    const standings = await askCluster(survey, store);
    const { executor, capacity } = project.site;
    const seconds = estimateSeconds(survey, executor === 'slurm' ? undefined : (capacity.cpus ?? machineCpus()));
    return { survey, standings, seconds, objects: store.objects };
  });
}

export function statusRecord({ survey, standings, seconds, objects }: Status): StatusRecord {
  const jobs = [...survey].map(([job, found]) => {
    const { id, state, progress } = standings.get(job) ?? {};
    return { ...jobJson(job, found, objects), slurm: state === undefined ? undefined : { id, state, progress } };
  });
  return { jobs, seconds };
}
