/** What goes into an archive as digests alone. */
import { resolve } from 'node:path';
import { type Mistakes, optionPlace, shownPath } from '../errors.js';
import type { Job } from '../expand/job.js';
import { checkStageNames } from '../expand/selection.js';
import { leadsWithin } from '../files.js';
import { groupBy } from '../groups.js';
import { type Content, sizeOf } from '../store/content.js';
import type { Result } from '../store/results.js';
import { formatSize } from '../units.js';
import { listed, suggestion } from '../words.js';
import type { Finished, Study } from './study.js';

export interface OmitOptions {
  readonly withoutInput?: readonly string[];
  readonly withoutOutputs?: readonly string[];
  readonly withOutputs?: readonly string[];
  /** In bytes. */
  readonly maxIntermediate?: number;
}

export interface Omissions {
  readonly inputs: ReadonlySet<string>;
  /** Why, by the result's id. */
  readonly outputs: ReadonlyMap<string, string>;
  /** The jobs whose sentences the report must not show. */
  readonly unquotable: ReadonlySet<Job>;
}

function entriesOf({ outputs }: Result): Content {
  return Object.values(outputs).flatMap(({ content }) => content);
}

function omittedInputs({ inputs, files, absent }: Study, named: readonly string[], mistakes: Mistakes): Set<string> {
  const omitted = new Set(absent);
  for (const text of named) {
    const path = resolve(text);
    const place = optionPlace(`--without-input ${text}`);
    const matches = [...inputs.keys()].filter((input) => leadsWithin(input, path));
    const code = [...files.keys()].find((file) => [path, ...matches].some((each) => leadsWithin(each, file)));
    const around = [...inputs.keys()].find((input) => !matches.includes(input) && leadsWithin(path, input));
    if (code) mistakes.add(place, `"files" has ${shownPath(code)}, which holds it, and code is always packed`);
    else if (around) mistakes.add(place, `it is part of the input ${shownPath(around)}; leave out the whole of that`);
    else if (matches.length === 0)
      mistakes.add(place, `no job has such an input${suggestion(text, [...inputs.keys()].map(shownPath))}`);
    for (const input of matches) omitted.add(input);
  }
  return omitted;
}

/** The jobs that `isStart` picks and all that follows from them, short of the stages in `stops`. */
function downstream(
  jobs: readonly Finished[],
  isStart: (each: Finished) => boolean,
  stops: readonly string[] = [],
): Set<Job> {
  const reached = new Set<Job>();
  for (const each of jobs.filter(({ job }) => !stops.includes(job.stage.name)))
    if (isStart(each) || each.job.parents.some((parent) => reached.has(parent))) reached.add(each.job);
  return reached;
}

/** What was made from an input that is left out may hold its text, so unless it is a goal, it is left out too. */
export function chooseOmissions(study: Study, options: OmitOptions, mistakes: Mistakes): Omissions {
  const [dropped, kept] = [options.withoutOutputs, options.withOutputs].map((lists = []) =>
    lists.flatMap((list) => list.split(',')),
  );
  checkStageNames(study.project.pipeline, [...dropped, ...kept], mistakes);
  const inputs = omittedInputs(study, options.withoutInput ?? [], mistakes);
  const readsOmitted = ({ keyed }: Finished): boolean =>
    keyed.inputs.some(({ from }) => from.kind === 'source' && inputs.has(from.path));
  const derived = downstream(study.jobs, readsOmitted, kept);
  const unquotable = downstream(study.jobs, (each) => readsOmitted(each) || dropped.includes(each.job.stage.name));
  const withheld = [...inputs].flatMap((path) => study.inputs.get(path) ?? []).filter(({ size }) => size > 0);
  const digests = new Set(withheld.map(({ digest }) => digest));
  const { maxIntermediate = Number.POSITIVE_INFINITY } = options;

  const reasonFor = (twins: readonly Finished[]): string | undefined => {
    const [{ result, isEvicted }] = twins;
    const entries = entriesOf(result);
    const isOneOf = (stages: readonly string[]): boolean => twins.some(({ job }) => stages.includes(job.stage.name));
    if (isOneOf(dropped)) return 'as asked';
    if (isEvicted) return 'not in the store';
    if (isOneOf(kept)) return undefined;
    if (entries.some(({ digest }) => digests.has(digest))) return 'a copy of an input that is left out';
    if (twins.some(({ job }) => job.isGoal)) return undefined;
    if (twins.some(({ job }) => derived.has(job))) return 'made from an input that is left out';
    return sizeOf(entries) > maxIntermediate ? `over ${formatSize(maxIntermediate)}` : undefined;
  };
  const outputs = new Map<string, string>();
  const withOutputs = study.jobs.filter(({ result }) => entriesOf(result).length > 0);
  for (const [id, twins] of groupBy(withOutputs, ({ result }) => result.id)) {
    const reason = reasonFor(twins);
    if (reason) outputs.set(id, reason);
  }

  const warnOfGoals = (isMeant: (goal: Finished) => boolean, words: (stages: string) => string): void => {
    const goals = withOutputs.filter((each) => each.job.isGoal && isMeant(each));
    if (goals.length > 0) mistakes.warn(undefined, words(listed([...new Set(goals.map(({ job }) => job.stage.name))])));
  };
  warnOfGoals(
    ({ result }) => outputs.has(result.id),
    (stages) => `the outputs of ${stages} are goals and are left out, so a run after restore makes them again`,
  );
  warnOfGoals(
    ({ job, result }) => derived.has(job) && !outputs.has(result.id),
    (stages) =>
      `the outputs of ${stages} were made from an input that is left out, and are packed; if they quote it, add --without-outputs`,
  );
  return { inputs, outputs, unquotable };
}
