/** `graftline status` */
import type { Standing } from '../execute/slurm/standing.js';
import { type Job, nameOf } from '../expand/job.js';
import { jobJson } from '../report/json.js';
import { describeProgress } from '../report/pace.js';
import { columns, print, printJson } from '../report/text.js';
import { machineCpus } from '../schedule/capacity.js';
import { estimateSeconds } from '../schedule/estimate.js';
import { type Assessment, Surveyor } from '../schedule/survey.js';
import { Layout, shortKey } from '../store/layout.js';
import { type Store, withStore } from '../store/store.js';
import { formatDuration } from '../units.js';
import { counted } from '../words.js';
import { forcedStages, openProject, type ProjectOptions } from './options.js';

function summary(survey: ReadonlyMap<Job, Assessment>, seconds: number): string {
  const toRun = [...survey.values()].filter(({ status }) => status !== 'cached');
  if (toRun.length === 0) return `Nothing to run: ${counted(survey.size, 'job')}, all cached.`;
  const stale = toRun.filter(({ status }) => status === 'stale').length;
  const unknown = toRun.filter((assessment) => assessment.seconds === undefined).length;
  const counts = `${stale} stale, ${toRun.length - stale} waiting, ${survey.size - toRun.length} cached.`;
  if (unknown === toRun.length) return `${counts} No earlier run says how long they take.`;
  return `${counts} About ${formatDuration(seconds)}${unknown > 0 ? `, plus ${counted(unknown, 'job')} with no earlier time` : ''}.`;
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

export async function status(
  file: string,
  stages: string[],
  options: ProjectOptions & { all?: boolean },
): Promise<number> {
  const project = await openProject(file, stages, options);
  const forced = forcedStages(project, options);
  await withStore(new Layout(options.artifacts), 'read', async (store) => {
    const survey = await new Surveyor(project, store, forced, true).survey();
    const standings = await askCluster(survey, store);
    const { executor, capacity } = project.site;
    const seconds = estimateSeconds(survey, executor === 'slurm' ? undefined : (capacity.cpus ?? machineCpus()));
    if (options.json) {
      const jobs = [...survey].map(([job, found]) => {
        const { id, state, progress } = standings.get(job) ?? {};
        return { ...jobJson(job, found, store.objects), slurm: state && { id, state, progress } };
      });
      return printJson({ jobs, seconds });
    }
    const shown = [...survey].filter(
      ([, { status, result }]) => options.all || status !== 'cached' || result?.accepted,
    );
    const rows = shown.map(([job, found]) => [
      found.status,
      nameOf(job),
      found.seconds === undefined ? '' : `~${formatDuration(found.seconds)}`,
      found.reason,
    ]);
    print([...columns(rows), summary(survey, seconds)]);
  });
  return 0;
}
