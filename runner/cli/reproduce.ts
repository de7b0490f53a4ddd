/** `graftline reproduce` */
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { RunOptions } from '../api/run.js';
import type { FileChange, MetricChange, Tolerance } from '../archive/compare.js';
import { ARTIFACTS, NAMES } from '../archive/format.js';
import { type Archive, readArchive } from '../archive/read.js';
import { compareRun, giveSameCores, type Reproduced } from '../archive/reproduce.js';
import { describeInput, supplyInputs } from '../archive/supply.js';
import { fillEmptyFolder } from '../archive/unfinished.js';
import { needLines, unlessBad } from '../archive/wording.js';
import { shownPath, UsageError } from '../errors.js';
import { jobName } from '../expand/job.js';
import { remove } from '../files.js';
import { groupBy } from '../groups.js';
import { loadProject } from '../project.js';
import { columns, indented, print, printJson } from '../report/text.js';
import type { Json } from '../stage.js';
import { counted, listed } from '../words.js';
import type { UnpackOptions } from './restore.js';
import { runOpened } from './run.js';

interface Options extends UnpackOptions, Pick<RunOptions, 'jobs' | 'executor'> {
  readonly tolerance: Tolerance;
  readonly dir?: string;
}

const WORDS: Readonly<Record<Reproduced['status'], string>> = {
  same: 'same bytes',
  close: 'same metrics',
  different: 'different',
  failed: 'failed',
  blocked: 'blocked',
};

function unpack(file: string, folder: string, offers: readonly string[]): Promise<Archive> {
  return fillEmptyFolder(folder, async (hidden) => {
    const archive = await readArchive(file, hidden);
    const lacking = await supplyInputs(archive.index.leftOut, offers, join(hidden, NAMES.project));
    if (lacking.length === 0) return { built: hidden, value: archive };
    const lines = [
      'the archive left out these inputs; name your copies with --supply:',
      ...indented(lacking.map(describeInput)),
    ];
    throw new UsageError(lines.join('\n'));
  });
}

const brief = (value: Json | undefined): string =>
  typeof value === 'number' ? String(Number(value.toPrecision(6))) : (JSON.stringify(value)?.slice(0, 40) ?? 'unset');

const metricWords = ({ metric, archived, rerun }: MetricChange): string =>
  `${metric} ${brief(archived)} -> ${brief(rerun)}`;

const fileWords = ({ file, change, line }: FileChange): string =>
  `${file} ${change}${line ? ` from line ${line}` : ''}`;

function details({ reason, file, metrics }: Reproduced): string {
  const worstFirst = metrics.toSorted((a, b) => Number(a.isWithin) - Number(b.isWithin));
  return [reason?.split('\n')[0], file && fileWords(file), listed(worstFirst.map(metricWords), 3)]
    .filter(Boolean)
    .join('; ');
}

function reportLines(jobs: readonly Reproduced[]): string[] {
  const rows = jobs.map((job) => [WORDS[job.status], jobName(job.stage, job.variant), details(job)]);
  const byStatus = groupBy(jobs, ({ status }) => WORDS[status]);
  const counts = Object.values(WORDS).flatMap((word) =>
    byStatus.has(word) ? [`${byStatus.get(word)?.length} ${word}`] : [],
  );
  const origins = jobs.filter(({ isOrigin }) => isOrigin);
  const lines = [...columns(rows), `${counted(jobs.length, 'job')}: ${counts.join(', ')}.`];
  if (origins.length === 0) return lines;
  const [first, ...others] = origins.map(({ stage, variant }) => jobName(stage, variant));
  const [{ causes, status }] = origins;
  lines.push(`The first difference arose in ${first}: ${details(origins[0])}.`);
  if (causes.length > 0) lines.push('Its inputs were the same. These were not:', ...indented(causes));
  else if (status !== 'failed')
    lines.push(
      'Its key and the machine were the same, so it is not deterministic, or reads something outside its key.',
    );
  if (others.length > 0) lines.push(`Others arose in ${listed(others)}.`);
  return lines;
}

export async function reproduce(file: string, options: Options): Promise<number> {
  const folder = options.dir === undefined ? mkdtempSync(join(tmpdir(), 'graftline-reproduce-')) : resolve(options.dir);
  let isKept = options.dir !== undefined;
  process.once('exit', () => isKept || remove(folder));
  const archive = await unlessBad(file, unpack(file, folder, options.supply ?? []));
  const { pipeline, selection, needs } = archive.index;
  print(needLines(needs), process.stderr);
  const project = await loadProject({ file: join(folder, NAMES.project, pipeline), ...selection });
  giveSameCores(project, archive, options.executor);
  const artifacts = join(folder, NAMES.project, ARTIFACTS);
  const { summary, objects, exitCode } = await runOpened(project, { ...options, artifacts, keepGoing: true });
  if (summary.end === 'interrupted') return exitCode;
  if (summary.end === 'detached') {
    isKept = true;
    print([`Nothing was compared: jobs are still on the cluster, and work in ${shownPath(folder)}/`], process.stderr);
    return 1;
  }

  const jobs = await compareRun(archive, folder, { outcomes: summary.outcomes, objects }, options.tolerance);
  const isReproduced = jobs.every(({ status }) => status === 'same' || status === 'close');
  isKept ||= !isReproduced;
  if (options.json) printJson({ reproduced: isReproduced, folder: isKept ? folder : undefined, jobs });
  else print(reportLines(jobs));
  const [before, after] = [join(folder, NAMES.results), summary.folder].map(shownPath);
  if (isKept) print([`The archive's results are in ${before}/, and the new ones in ${after}/`], process.stderr);
  return isReproduced ? 0 : 1;
}
