/** A run of an opened project, for whoever watches it. */
import { UsageError } from '../errors.js';
import type { Project } from '../project.js';
import { chooseExecutor } from '../read/site.js';
import { jobJson } from '../report/json.js';
import { type RunSummary, runProject, type RunOptions as Scheduling } from '../schedule/run.js';
import { Layout } from '../store/layout.js';
import type { Objects } from '../store/objects.js';
import { withStore } from '../store/store.js';
import { forcedStages, type ProjectOptions } from './open.js';
import type { RunRecord } from './records.js';

export interface RunOptions extends ProjectOptions {
  readonly jobs?: number;
  readonly keepGoing?: boolean;
  readonly executor?: string;
  readonly detach?: boolean;
}

export type Watcher = Pick<Scheduling, 'arguments' | 'interruption' | 'emit'>;

export interface Ran {
  readonly summary: RunSummary;
  readonly objects: Objects;
}

export async function runWatched(project: Project, options: RunOptions, watcher: Watcher): Promise<Ran> {
  const { jobs, keepGoing = false, detach } = options;
  const executor = chooseExecutor(project.site, options.executor);
  if (detach && executor === 'local') throw new UsageError('--detach needs --executor slurm');
  const forced = forcedStages(project, options);
  return withStore(new Layout(options.artifacts), 'write', async (store) => ({
    objects: store.objects,
    summary: await runProject(project, store, { forced, jobs, keepGoing, executor, detach, ...watcher }),
  }));
}

export function runRecord({ summary, objects }: Ran): RunRecord {
  return { jobs: [...summary.outcomes].map(([job, outcome]) => jobJson(job, outcome, objects)), end: summary.end };
}
