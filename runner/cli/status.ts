/** `graftline status` */
import { type Job, nameOf } from '../expand/job.js';
import { jobJson } from '../report/json.js';
import { columns, print, printJson } from '../report/text.js';
import { machineCpus } from '../schedule/capacity.js';
import { estimateSeconds } from '../schedule/estimate.js';
import { type Assessment, Surveyor } from '../schedule/survey.js';
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';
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

export async function status(
  file: string,
  stages: string[],
  options: ProjectOptions & { all?: boolean },
): Promise<number> {
  const project = await openProject(file, stages, options);
  const forced = forcedStages(project, options);
  await withStore(new Layout(options.artifacts), 'read', async (store) => {
    const survey = await new Surveyor(project, store, forced).survey();
    const seconds = estimateSeconds(survey, project.site.capacity.cpus ?? machineCpus());
    if (options.json)
      return printJson({ jobs: [...survey].map(([job, found]) => jobJson(job, found, store.objects)), seconds });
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
