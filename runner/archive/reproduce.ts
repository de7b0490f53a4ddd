/** Lines up the jobs of an unpacked archive with those of its rerun. */
import type { Job, Variant } from '../expand/job.js';
import type { Project } from '../project.js';
import { chooseExecutor } from '../read/site.js';
import { isElastic, machineCpus } from '../schedule/capacity.js';
import type { Outcome } from '../schedule/events.js';
import { pathIn } from '../store/content.js';
import { slotId, slotOf } from '../store/ledger.js';
import type { Objects } from '../store/objects.js';
import { type Comparison, compareResults, type Files, type Tolerance } from './compare.js';
import { objectId } from './format.js';
import type { Archive } from './read.js';

export interface Reproduced extends Omit<Comparison, 'status'> {
  readonly stage: string;
  readonly variant: Variant;
  readonly status: Comparison['status'] | 'failed' | 'blocked';
  /** Why there is no result to compare. */
  readonly reason?: string;
}

/** Sums round differently on another number of threads, so a job that takes what is free gets what it had. */
export function giveSameCores({ jobs, site }: Project, archive: Archive, executor?: string): void {
  const isLocal = chooseExecutor(site, executor) === 'local';
  const most = isLocal ? (site.capacity.cpus ?? machineCpus()) : Number.POSITIVE_INFINITY;
  const had = new Map(archive.jobs.map((job) => [slotId(job), job.result.provenance.cpus]));
  for (const job of jobs.filter(isElastic)) {
    const cpus = had.get(slotId(slotOf(job)));
    if (typeof cpus === 'number' && Number.isInteger(cpus) && cpus >= 1)
      Object.assign(job.resources, { cpus: Math.min(cpus, most) });
  }
}

/** In the order of the archive, which has each job after its parents. */
export async function compareRun(
  archive: Archive,
  unpacked: string,
  { outcomes, objects }: { outcomes: ReadonlyMap<Job, Outcome>; objects: Objects },
  tolerance: Tolerance,
): Promise<Reproduced[]> {
  const byId = new Map([...outcomes].map(([job, outcome]) => [slotId(slotOf(job)), outcome]));
  const all: Reproduced[] = [];
  for (const { stage, variant, result: archived } of archive.jobs) {
    const { result, status, reason = 'the pipeline gives no such job' } = byId.get(slotId({ stage, variant })) ?? {};
    if (!result) {
      const isOrigin = status !== 'blocked';
      all.push({ stage, variant, status: isOrigin ? 'failed' : 'blocked', reason, metrics: [], isOrigin, causes: [] });
      continue;
    }
    const files: Files = {
      archived: (entry) => {
        const path = archive.held.get(objectId(entry));
        return path && `${unpacked}/${path}`;
      },
      rerun: (output, entry) => pathIn(objects.outputPath(result, output), entry),
    };
    all.push({ stage, variant, ...(await compareResults(archived, result, files, tolerance)) });
  }
  return all;
}
