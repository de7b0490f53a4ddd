/** `graftline status` */
import type { ProjectOptions } from '../api/open.js';
import { type Status, statusOf, statusRecord } from '../api/status.js';
import { nameOf } from '../expand/job.js';
import { columns, print, printJson } from '../report/text.js';
import { formatDuration } from '../units.js';
import { counted } from '../words.js';
import { tuneForShortRun } from './tuning.js';

function summary({ survey, seconds }: Status): string {
  const toRun = [...survey.values()].filter(({ status }) => status !== 'cached');
  if (toRun.length === 0) return `Nothing to run: ${counted(survey.size, 'job')}, all cached.`;
  const stale = toRun.filter(({ status }) => status === 'stale').length;
  const unknown = toRun.filter((assessment) => assessment.seconds === undefined).length;
  const counts = `${stale} stale, ${toRun.length - stale} waiting, ${survey.size - toRun.length} cached.`;
  if (unknown === toRun.length) return `${counts} No earlier run says how long they take.`;
  return `${counts} About ${formatDuration(seconds)}${unknown > 0 ? `, plus ${counted(unknown, 'job')} with no earlier time` : ''}.`;
}

function jobLines({ survey }: Status, all = false): string[] {
  const shown = [...survey].filter(([, { status, result }]) => all || status !== 'cached' || result?.accepted);
  const rows = shown.map(([job, found]) => [
    found.status,
    nameOf(job),
    found.seconds === undefined ? '' : `~${formatDuration(found.seconds)}`,
    found.reason,
  ]);
  return columns(rows);
}

export async function status(
  file: string,
  stages: string[],
  options: ProjectOptions & { all?: boolean },
): Promise<number> {
  tuneForShortRun();
  const found = await statusOf(file, stages, options);
  if (options.json) printJson(statusRecord(found));
  else print([...jobLines(found, options.all), summary(found)]);
  return 0;
}
