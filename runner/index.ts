/**
 * The package: the stage interface, and the commands that a script needs most. Each function reads the file anew, so
 * none can act on a pipeline that has since been edited. A mistake in the call or the file rejects with a `UsageError`.
 */
import { assignments, projectOptions } from './api/arguments.js';
import type { RunOptions, Selection, StatusOptions, TableOptions } from './api/options.js';
import type { PipelineRecord, RunRecord, StatusRecord } from './api/records.js';
import type { ScoreRecord } from './api/scores.js';

export type * from './api/options.js';
export type * from './api/records.js';
export type * from './api/scores.js';
export { UsageError } from './errors.js';
export * from './stage.js';

/** Checks a pipeline file, and lists the jobs that it asks for. It runs nothing, and does not look at the cache. */
export async function load(file: string, options: Selection = {}): Promise<PipelineRecord> {
  const { openProject } = await import('./api/open.js');
  const { pipeline, jobs } = await openProject(file, options.stages ?? [], projectOptions(options));
  const names = new Map(jobs.map((job) => [job, { stage: job.stage.name, variant: job.variant }]));
  return {
    axes: Object.fromEntries([...pipeline.axes].map(([name, { values }]) => [name, [...values.keys()]])),
    replicates: pipeline.replicates,
    plans: [...pipeline.plans.keys()],
    jobs: [...names].map(([{ settings, parents }, name]) => ({
      ...name,
      settings,
      parents: parents.flatMap((parent) => names.get(parent) ?? []),
    })),
  };
}

/** What would run, why, and for about how long. It runs no job. */
export async function status(file: string, options: StatusOptions = {}): Promise<StatusRecord> {
  const { statusOf, statusRecord } = await import('./api/status.js');
  return statusRecord(await statusOf(file, options.stages ?? [], projectOptions(options)));
}

/** Runs the jobs that are not cached. A job that fails does not make it reject: see `end`. */
export async function run(file: string, options: RunOptions = {}): Promise<RunRecord> {
  return (await import('./api/listener.js')).runWithListener(file, options);
}

/** One record for each variant and metric, with its difference from the baseline. It runs no job. */
export async function table(file: string, options: TableOptions = {}): Promise<ScoreRecord[]> {
  const [{ withStudy }, { studyTables }, { scoreRecords }] = await Promise.all([
    import('./api/study.js'),
    import('./table/tables.js'),
    import('./table/formats/json.js'),
  ]);
  const { stages = [], metrics, against } = options;
  const choice = { stages, metric: metrics, against: against && assignments(against).join(',') };
  return scoreRecords(await withStudy(file, stages, projectOptions(options), (study) => studyTables(study, choice)));
}
