/** The first half of every command: from a file and what was asked of it to jobs, with all mistakes reported. */
import { Mistakes, shownPath } from './errors.js';
import { expand } from './expand/expand.js';
import type { Job } from './expand/job.js';
import type { Selection } from './expand/selection.js';
import { Sources } from './expand/sources.js';
import type { Pipeline } from './read/model.js';
import type { ParseCache } from './read/parse-cache.js';
import { readPipeline } from './read/pipeline.js';
import { RESTORED_FOLDER } from './read/restored.js';
import { readSite, type Site } from './read/site.js';
import { listed } from './words.js';

export interface Request extends Selection {
  readonly file: string;
  /** Each as `name=value`. */
  readonly set?: readonly string[];
  /** With false, the user's files need not exist: the jobs are only to be looked at. */
  readonly needsFiles?: boolean;
  readonly cache?: ParseCache;
}

export interface Project {
  readonly pipeline: Pipeline;
  readonly site: Site;
  /** Each after its parents. */
  readonly jobs: readonly Job[];
  readonly warnings: readonly string[];
}

/** Throws a UsageError that lists every mistake. */
export async function loadProject(request: Request): Promise<Project> {
  const mistakes = new Mistakes();
  const pipeline = await readPipeline(request.file, request.set ?? [], mistakes, request.cache);
  const site = await readSite(pipeline.file, mistakes);
  const jobs = expand(
    pipeline,
    request,
    mistakes,
    new Sources(request.needsFiles === false ? new Mistakes() : mistakes),
  );
  mistakes.throwIfAny();
  if (jobs.length === 0)
    mistakes.stop(undefined, 'nothing to run: for the chosen values, a "by" on the way has no case');
  const { restored, written, home } = pipeline.paths;
  const moved = restored ? written.filter(({ isMoved }) => isMoved).map(({ text }) => text) : [];
  if (moved.length > 0)
    mistakes.warn(undefined, `the copies in ${shownPath(`${home}/${RESTORED_FOLDER}`)} stand for ${listed(moved, 3)}`);
  return { pipeline, site, jobs, warnings: [...mistakes.warnings] };
}
