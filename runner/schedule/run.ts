/** A whole run: survey, schedule what is not cached, and keep the records. */
import { setMaxListeners } from 'node:events';
import { Mistakes } from '../errors.js';
import type { Job } from '../expand/job.js';
import type { Project } from '../project.js';
import { SITE_FILE } from '../read/site.js';
import { isFullDisk } from '../store/disk.js';
import { beginRun, endRun, type RunEnd } from '../store/history.js';
import { slotOf } from '../store/ledger.js';
import type { Store } from '../store/store.js';
import { formatSize } from '../units.js';
import { counted } from '../words.js';
import { Capacity, inspectMachine, type Machine } from './capacity.js';
import { longestPaths } from './estimate.js';
import type { Outcome, RunEvent } from './events.js';
import { forgetOutdated } from './outdated.js';
import { type Assessment, Surveyor } from './survey.js';

export interface RunOptions {
  readonly forced: ReadonlySet<string>;
  readonly jobs?: number;
  readonly keepGoing: boolean;
  /** For the history. */
  readonly arguments: readonly string[];
  /** Called before the first job starts. Gives the signals that ask jobs to save and stop, and that kill them. */
  readonly interruption: () => { stop: AbortSignal; kill: AbortSignal };
  readonly emit: (event: RunEvent) => void;
}

export interface RunSummary {
  readonly end: RunEnd;
  readonly outcomes: ReadonlyMap<Job, Outcome>;
  /** The pipeline's folder among the artifacts. */
  readonly folder: string;
}

/** Refuses, before anything runs, a job that this machine could never start. */
function checkNeeds(jobs: readonly Job[], machine: Machine, emit: RunOptions['emit']): void {
  const mistakes = new Mistakes();
  const remedy = `lower it, or set "capacity" in ${SITE_FILE}`;
  for (const { stage, resources } of jobs) {
    const { cpus = 1, gpus = 0, memory = 0 } = resources;
    const place = stage.sections.resources?.place;
    const asks = (what: string, has: string | number): string =>
      `"${stage.name}" asks for ${what}, and this machine has ${has}`;
    if (gpus > machine.gpus.length)
      mistakes.add(place, `${asks(counted(gpus, 'GPU'), machine.gpus.length)}; ${remedy}`);
    if (memory > machine.memory)
      mistakes.add(place, `${asks(`${formatSize(memory)} of memory`, formatSize(machine.memory))}; ${remedy}`);
    if (cpus > machine.cpus) mistakes.warn(place, `${asks(`${cpus} cpus`, machine.cpus)}; it gets all of them`);
    for (const name of stage.secrets) {
      if (process.env[name] === undefined)
        mistakes.add(stage.place, `"${stage.name}" needs the secret ${name}, which is not set`);
    }
  }
  mistakes.throwIfAny();
  for (const message of mistakes.warnings) emit({ type: 'warning', message });
}

/** Surveys until all that was found cached is marked as in use, which a `gc` at the same moment may prevent. */
async function surveyAndHold(surveyor: Surveyor): Promise<Map<Job, Assessment>> {
  const { database, results, hasher } = surveyor.store;
  for (;;) {
    const survey = await surveyor.survey();
    hasher.save();
    if (database.transaction(() => [...survey.values()].every(({ result }) => !result || results.markUsed(result))))
      return survey;
  }
}

async function schedule(
  surveyor: Surveyor,
  survey: Map<Job, Assessment>,
  outcomes: Map<Job, Outcome>,
  machine: Machine,
  options: RunOptions,
): Promise<boolean> {
  const [{ Scheduler }, { ReadyQueue }, { LocalExecutor }, { Sweeper }] = await Promise.all([
    import('./scheduler.js'),
    import('./queue.js'),
    import('../execute/local.js'),
    import('../execute/sweeper.js'),
  ]);
  const { keyer, ledger, project } = surveyor;
  const { stop, kill } = options.interruption();
  setMaxListeners(0, stop, kill);
  const executor = new LocalExecutor(project.site.grace);
  const sweeper = new Sweeper(surveyor.store.layout.folder('trash'));
  const context = { keyer, site: project.site, executor, sweeper, pipeline: ledger.pipeline, stop, kill };
  const queue = new ReadyQueue(new Capacity(machine, options.jobs), longestPaths(survey));
  const scheduler = new Scheduler(
    { surveyor, queue, context, keepGoing: options.keepGoing, emit: options.emit },
    outcomes,
  );
  await scheduler.run().finally(() => Promise.all([executor.close(), sweeper.close()]));
  if (!stop.aborted) await scheduler.reportEdits();
  return stop.aborted;
}

export async function runProject(project: Project, store: Store, options: RunOptions): Promise<RunSummary> {
  const surveyor = new Surveyor(project, store, options.forced);
  const { ledger } = surveyor;
  const survey = await surveyAndHold(surveyor);
  const toRun = project.jobs.filter((job) => survey.get(job)?.status !== 'cached');
  const machine = await inspectMachine(
    project.site,
    toRun.some(({ resources }) => resources.gpus),
  );
  checkNeeds(toRun, machine, options.emit);

  const outcomes = new Map<Job, Outcome>();
  const run = store.database.transaction(() => {
    ledger.register();
    for (const [job, { result, reason, isEvicted }] of survey) {
      if (!result) continue;
      ledger.noteResult(slotOf(job), result, !isEvicted);
      outcomes.set(job, { status: 'cached', reason, result, isEvicted });
    }
    return beginRun(store, ledger.name, options.arguments);
  });
  options.emit({ type: 'planned', total: project.jobs.length, cached: outcomes.size });
  const wasInterrupted = toRun.length > 0 && (await schedule(surveyor, survey, outcomes, machine, options));

  const ordered = new Map(project.jobs.map((job) => [job, outcomes.get(job) as Outcome]));
  const uncached = [...ordered].filter(([, { status }]) => status !== 'cached');
  const hasFailed = uncached.some(([, { status }]) => status !== 'ran');
  let end: RunEnd = hasFailed ? 'failed' : 'succeeded';
  if (wasInterrupted) end = 'interrupted';
  const records = uncached.map(([job, { status, reason, result }]) => ({
    ...slotOf(job),
    status,
    reason,
    seconds: result?.seconds,
    result: result?.id,
  }));
  try {
    store.database.transaction(() => {
      if (end === 'succeeded') forgetOutdated(ledger, project);
      endRun(store, run, end, ordered.size - uncached.length, records);
    });
  } catch (error) {
    if (!isFullDisk(error)) throw error;
    options.emit({ type: 'warning', message: 'the disk is full, so this run is missing from the history' });
  }
  return { end, outcomes: ordered, folder: ledger.view.root };
}
