/** A finished study: each job with its result, and each of the user's files that the jobs read. */
import { dirname, join } from 'node:path';
import { UsageError } from '../errors.js';
import { quote } from '../execute/wrapper.js';
import { type Job, nameOf, singlesOf } from '../expand/job.js';
import type { Keyed } from '../key/keyer.js';
import type { Project } from '../project.js';
import type { StageModule } from '../read/model.js';
import { Surveyor } from '../schedule/survey.js';
import type { Content } from '../store/content.js';
import { pastRuns } from '../store/history.js';
import type { Result } from '../store/results.js';
import type { Store } from '../store/store.js';
import { counted } from '../words.js';

export interface Finished {
  readonly job: Job;
  readonly keyed: Keyed;
  readonly result: Result;
  readonly isEvicted: boolean;
}

export interface Study {
  readonly project: Project;
  readonly store: Store;
  /** Each after its parents. */
  readonly jobs: readonly Finished[];
  /** By path. */
  readonly inputs: ReadonlyMap<string, Content>;
  readonly files: ReadonlyMap<string, Content>;
  /** The inputs that an earlier archive left out. */
  readonly absent: ReadonlySet<string>;
  /** Of every stage, since a pipeline loads them all. */
  readonly modules: readonly StageModule[];
  /** What each probe printed, by its digest. */
  readonly probes: ReadonlyMap<string, string>;
}

/** From the module's folder. */
export function importsOf({ identity }: StageModule): string[] {
  return Object.keys(identity).flatMap((name) => (name.startsWith('import ') ? [name.slice('import '.length)] : []));
}

export function pathsOfModule(module: StageModule): string[] {
  return [module.path, ...importsOf(module).map((path) => join(dirname(module.path), path))];
}

function unfinished(lines: readonly string[], { store, ledger }: Surveyor): UsageError {
  const [last] = pastRuns(store, ledger.name, 1);
  const hasOptions = last?.arguments.some((word) => /^--(plan|only|set)/.test(word));
  return new UsageError(
    [
      `${counted(lines.length, 'job')} would have to run first:`,
      ...lines.slice(0, 5).map((line) => `  ${line}`),
      ...(lines.length > 5 ? [`  and ${lines.length - 5} more`] : []),
      'run the pipeline, or choose the finished part with stage names, --plan, --only and --set',
      ...(hasOptions ? [`the last run was: graftline ${last.arguments.map(quote).join(' ')}`] : []),
    ].join('\n'),
  );
}

function contentsOf(supplies: Keyed['inputs']): Map<string, Content> {
  return new Map(supplies.flatMap(({ from, content }) => (from.kind === 'source' ? [[from.path, content]] : [])));
}

/** Refuses a study with a job that is not cached: its results would not belong to the files beside them. */
export async function finishedStudy(project: Project, store: Store): Promise<Study> {
  const surveyor = new Surveyor(project, store);
  const jobs: Finished[] = [];
  const toRun: string[] = [];
  for (const [job, { keyed, result, reason, isEvicted = false }] of await surveyor.survey()) {
    if (keyed && result) jobs.push({ job, keyed, result, isEvicted });
    else toRun.push(`${nameOf(job)}: ${reason}`);
  }
  if (toRun.length > 0) throw unfinished(toRun, surveyor);
  const singles = project.jobs.flatMap(({ inputs }) => [...inputs.values()].flatMap(singlesOf));
  const works = [...project.pipeline.stages.values()].map(({ work }) => work);
  return {
    project,
    store,
    jobs,
    inputs: contentsOf(jobs.flatMap(({ keyed }) => keyed.inputs)),
    files: contentsOf(jobs.flatMap(({ keyed }) => keyed.files)),
    absent: new Set(singles.flatMap((input) => (input.kind === 'source' && input.leftOut ? [input.path] : []))),
    modules: [...new Set(works.flatMap((work) => (work.kind === 'module' ? [work.module] : [])))],
    probes: surveyor.keyer.tools.printed,
  };
}
