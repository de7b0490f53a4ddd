/** A whole run: survey, schedule what is not cached, and keep the records. */
import { setMaxListeners } from 'node:events';
import { Mistakes } from '../errors.js';
import type { Executor } from '../execute/executor.js';
import type { Job } from '../expand/job.js';
import type { Project } from '../project.js';
import { type ExecutorName, SITE_FILE } from '../read/site.js';
import { staysLocal, warnOfMisspelling } from '../read/site-slurm.js';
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
  /** Default: the site file's. */
  readonly executor?: ExecutorName;
  /** Submit what is ready, collect what has ended, and wait for neither. */
  readonly detach?: boolean;
  /** For the history. */
  readonly arguments: readonly string[];
  /**
   * Called before the first job starts. Gives the signals that ask jobs to save and stop, and that kill them. The
   * first has the name of the process's signal as its reason.
   */
  readonly interruption: () => { stop: AbortSignal; kill: AbortSignal };
  readonly emit: (event: RunEvent) => void;
}

export interface RunSummary {
  readonly end: RunEnd;
  readonly outcomes: ReadonlyMap<Job, Outcome>;
  /** The pipeline's folder among the artifacts. */
  readonly folder: string;
}

const usesSlurm = ({ site }: Project, { executor = site.executor }: RunOptions): boolean => executor === 'slurm';

function goesToCluster(job: Job, project: Project, options: RunOptions): boolean {
  return usesSlurm(project, options) && !staysLocal(project.site.slurm, job.stage);
}

/** Finds the jobs that this machine could never start. */
function checkRoom(jobs: readonly Job[], machine: Machine, mistakes: Mistakes): void {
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
  }
}

/** Refuses, before anything runs, what could not run. Gives the machine, for the jobs that stay on it. */
async function checkNeeds(
  project: Project,
  toRun: ReadonlyMap<Job, Assessment>,
  options: RunOptions,
): Promise<Machine> {
  const mistakes = new Mistakes();
  const jobs = [...toRun.keys()];
  const local = jobs.filter((job) => !goesToCluster(job, project, options));
  const machine = await inspectMachine(
    project.site,
    local.some(({ resources }) => resources.gpus),
  );
  checkRoom(
    local.filter((job) => !toRun.get(job)?.submission),
    machine,
    mistakes,
  );
  for (const { stage } of jobs) {
    for (const name of stage.secrets.filter((name) => process.env[name] === undefined))
      mistakes.add(stage.place, `"${stage.name}" needs the secret ${name}, which is not set`);
  }
  if (local.length < jobs.length) warnOfMisspelling(project.site.slurm, project.pipeline, mistakes);
  mistakes.throwIfAny();
  for (const message of mistakes.warnings) options.emit({ type: 'warning', message });
  return machine;
}

/** Surveys until all that was found cached is marked as in use, which a `gc` at the same moment may prevent. */
async function surveyAndHold(surveyor: Surveyor): Promise<Map<Job, Assessment>> {
  const { results, hasher } = surveyor.store;
  for (;;) {
    const survey = await surveyor.survey();
    hasher.save();
    if (results.markUsed([...survey.values()].flatMap(({ result }) => result ?? []))) return survey;
  }
}

async function schedule(
  surveyor: Surveyor,
  survey: Map<Job, Assessment>,
  outcomes: Map<Job, Outcome>,
  machine: Machine,
  options: RunOptions,
): Promise<boolean> {
  const [{ Scheduler }, { ReadyQueue }, { ClusterQueue }, { LocalExecutor }, { Sweeper }] = await Promise.all([
    import('./scheduler.js'),
    import('./queue.js'),
    import('./cluster-queue.js'),
    import('../execute/local.js'),
    import('../execute/sweeper.js'),
  ]);
  const { keyer, ledger, project, store } = surveyor;
  const { site } = project;
  const { jobs, keepGoing, detach = false, emit } = options;
  const { stop, kill } = options.interruption();
  setMaxListeners(0, stop, kill);
  const local = new LocalExecutor(site.grace);
  let slurm: Promise<Executor> | undefined;
  const cluster = (): Promise<Executor> => {
    const warn = (message: string): void => emit({ type: 'warning', message });
    slurm ??= import('../execute/slurm/executor.js').then(
      ({ SlurmExecutor }) => new SlurmExecutor({ site, store, detach, stop, kill, warn }),
    );
    return slurm;
  };
  const sweeper = new Sweeper(store.layout.folder('trash'));
  const priorities = longestPaths(survey);
  // A number that is meant for the cluster must not crowd the submitting machine.
  const localJobs = jobs && usesSlurm(project, options) ? Math.min(jobs, machine.cpus) : jobs;
  const takes = (job: Job): boolean => goesToCluster(job, project, options);
  const scheduler = new Scheduler(
    {
      surveyor,
      queue: new ReadyQueue(new Capacity(machine, localJobs), priorities),
      clusterQueue: new ClusterQueue(site, takes, jobs ?? site.slurm.maxJobs, priorities),
      executors: { local: () => local, cluster },
      context: { keyer, site, sweeper, pipeline: ledger.pipeline, stop, kill },
      keepGoing,
      detach,
      emit,
    },
    outcomes,
  );
  await scheduler.run().finally(() => Promise.all([local.close(), sweeper.close()]));
  if (!stop.aborted) await scheduler.reportEdits();
  return stop.aborted;
}

export async function runProject(project: Project, store: Store, options: RunOptions): Promise<RunSummary> {
  const surveyor = new Surveyor(project, store, options.forced, true);
  const { ledger } = surveyor;
  const survey = await surveyAndHold(surveyor);
  const toRun = new Map([...survey].filter(([, { status }]) => status !== 'cached'));
  const machine = await checkNeeds(project, toRun, options);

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
  const wasInterrupted = toRun.size > 0 && (await schedule(surveyor, survey, outcomes, machine, options));

  const ordered = new Map(project.jobs.map((job) => [job, outcomes.get(job) as Outcome]));
  const uncached = [...ordered].filter(([, { status }]) => status !== 'cached');
  let end: RunEnd = uncached.every(([, { status }]) => status === 'ran') ? 'succeeded' : 'failed';
  if (end === 'failed' && options.detach && !uncached.some(([, { status }]) => status === 'failed')) end = 'detached';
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
