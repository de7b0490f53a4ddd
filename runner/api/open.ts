/** The options that the commands on a pipeline share, and the project that they select. */

import { existsSync } from 'node:fs';
import { Mistakes } from '../errors.js';
import { checkStageNames } from '../expand/selection.js';
import { loadProject, type Project } from '../project.js';
import { ParseCache } from '../read/parse-cache.js';
import { print } from '../report/text.js';
import { Layout } from '../store/layout.js';

export interface StoreOptions {
  readonly artifacts?: string;
  readonly json?: boolean;
}

export interface ProjectOptions extends StoreOptions {
  readonly plan?: readonly string[];
  readonly only?: readonly string[];
  readonly set?: readonly string[];
  readonly force?: readonly string[];
  /** Default: they go to standard error. */
  readonly warn?: (message: string) => void;
}

export function giveWarnings(warnings: Iterable<string>, { warn }: ProjectOptions): void {
  for (const warning of warnings) {
    if (warn) warn(warning);
    else print([`warning: ${warning}`], process.stderr);
  }
}

/** By store. They are saved last, when the command has made the store, if it is one that does. */
const unsaved = new Map<string, ParseCache>();
process.once('exit', () => {
  for (const [store, cache] of unsaved) if (existsSync(store)) cache.save();
});

export async function openProject(file: string, stages: readonly string[], options: ProjectOptions): Promise<Project> {
  const { plan, only, set, artifacts } = options;
  const layout = new Layout(artifacts);
  const cache = new ParseCache(layout.folder('parsed'));
  const project = await loadProject({ file, stages, plans: plan, only, set, cache });
  unsaved.set(layout.store, cache);
  giveWarnings(project.warnings, options);
  return project;
}

/** All that a run would do, if that has jobs of each of the stages, for it also has those that pins and gathers ask for. */
export async function openProjectAround(
  file: string,
  stages: readonly string[],
  options: ProjectOptions,
): Promise<Project> {
  const whole = await openProject(file, [], options);
  const hasAll = stages.every((name) => whole.jobs.some(({ stage }) => stage.name === name));
  return hasAll ? whole : openProject(file, stages, options);
}

export function forcedStages({ pipeline, jobs }: Project, { force = [] }: ProjectOptions): Set<string> {
  const names = force.flatMap((list) => list.split(','));
  const mistakes = new Mistakes();
  checkStageNames(pipeline, names, mistakes);
  for (const name of names.filter((name) => pipeline.stages.has(name))) {
    if (!jobs.some(({ stage }) => stage.name === name))
      mistakes.add(undefined, `--force ${name}: no job of that stage is among those asked for`);
  }
  mistakes.throwIfAny();
  return new Set(names);
}
