/** The `slurm` section of the site file, and what it says for one stage. */
import type { Mistakes, Place } from '../errors.js';
import { closest } from '../words.js';
import type { Pipeline, Stage } from './model.js';
import { QUANTITIES, type Quantity, quantityOf, wholeNumber } from './quantities.js';
import { entriesOf, fieldsOf, isEmpty, type Node, type ScalarNode, scalarOf, scalarsOf } from './tree.js';

export interface Amount {
  readonly value: number;
  readonly place: Place;
}

/** What may be said for all jobs, and again for some stages. */
export interface SlurmOptions {
  readonly partition?: string;
  readonly account?: string;
  readonly gpuType?: string;
  /** Bash that runs on the node, before the site's own prelude. */
  readonly prelude?: string;
  readonly sbatch: readonly ScalarNode[];
  readonly cpus?: Amount;
  readonly memory?: Amount;
  readonly time?: Amount;
}

export interface SlurmSite {
  readonly defaults: SlurmOptions;
  readonly stages: readonly { readonly pattern: ScalarNode; readonly options: SlurmOptions }[];
  /** The stages that stay on the submitting machine. */
  readonly local: readonly ScalarNode[];
  readonly maxJobs: number;
  readonly resubmit: number;
  /** The longest time between two queries, in seconds. */
  readonly poll: number;
  /** Seconds that a file may take to show on another machine. */
  readonly fileWait: number;
}

const OPTION_KEYS = ['partition', 'account', 'gpu_type', 'prelude', 'sbatch', 'cpus', 'memory', 'time'] as const;
const KEYS = [...OPTION_KEYS, 'stages', 'local', 'max_jobs', 'resubmit', 'poll', 'file_wait'] as const;

/** With any of these, a job could not be found again, or would not run exactly once. */
const RESERVED = /^--(job-name|output|error|chdir|open-mode|export(-file)?|array|wrap|wait|test-only|quiet)(=|$)/;

const POLL: Quantity = {
  parse: (text) => [QUANTITIES.time.parse(text) ?? 0].find((seconds) => seconds >= 1 && seconds <= 3600),
  expected: 'a time from 1s to 1h',
};

function checkArgument({ text, place }: ScalarNode, mistakes: Mistakes): void {
  if (!/^--[a-z][a-z-]*(=|$)/.test(text) || /\s--[a-z]/.test(text))
    mistakes.add(place, `each item of "sbatch" must be one long option, as in [--qos=high, --exclusive], not ${text}`);
  else if (RESERVED.test(text)) mistakes.add(place, `${text.split('=')[0]} cannot be given: runs depend on its value`);
  else if (text.startsWith('--cpus-per-')) mistakes.add(place, 'write "cpus: N" instead, so that the job is told');
}

function readOptions(fields: Partial<Record<(typeof OPTION_KEYS)[number], Node>>, mistakes: Mistakes): SlurmOptions {
  const text = (name: 'partition' | 'account' | 'gpu_type'): string | undefined => {
    const node = fields[name];
    return isEmpty(node) ? undefined : scalarOf(node, `"${name}"`, mistakes)?.text;
  };
  const amount = (name: 'cpus' | 'memory' | 'time'): Amount | undefined => {
    const node = fields[name];
    const value = quantityOf(node, name, QUANTITIES[name], mistakes);
    return node && value !== undefined ? { value, place: node.place } : undefined;
  };
  const sbatch = scalarsOf(fields.sbatch, '"sbatch"', mistakes);
  for (const argument of sbatch) checkArgument(argument, mistakes);
  const prelude = scalarsOf(fields.prelude, '"prelude"', mistakes).map((line) => line.text);
  return {
    partition: text('partition'),
    account: text('account'),
    gpuType: text('gpu_type'),
    prelude: fields.prelude && prelude.join('\n'),
    sbatch,
    cpus: amount('cpus'),
    memory: amount('memory'),
    time: amount('time'),
  };
}

export function readSlurmSite(node: Node | undefined, mistakes: Mistakes): SlurmSite {
  const fields = fieldsOf(node, '"slurm"', KEYS, mistakes);
  return {
    defaults: readOptions(fields, mistakes),
    stages: entriesOf(fields.stages, '"stages"', mistakes).map(({ key, value }) => ({
      pattern: key,
      options: readOptions(fieldsOf(value, `"${key.text}"`, OPTION_KEYS, mistakes), mistakes),
    })),
    local: scalarsOf(fields.local, '"local"', mistakes),
    maxJobs: quantityOf(fields.max_jobs, 'max_jobs', wholeNumber(1), mistakes) ?? 100,
    resubmit: quantityOf(fields.resubmit, 'resubmit', wholeNumber(0), mistakes) ?? 3,
    poll: quantityOf(fields.poll, 'poll', POLL, mistakes) ?? 30,
    fileWait: quantityOf(fields.file_wait, 'file_wait', QUANTITIES.time, mistakes) ?? 120,
  };
}

function namesOf({ name, work }: Stage): string[] {
  return work.kind === 'built-in' ? [name, work.definition.name] : [name];
}

/** A pattern is a stage's name or what it `uses`. With `*` at its end, it is the start of either. */
function matches({ text }: ScalarNode, stage: Stage): boolean {
  return namesOf(stage).some((name) => (text.endsWith('*') ? name.startsWith(text.slice(0, -1)) : name === text));
}

export function staysLocal({ local }: SlurmSite, stage: Stage): boolean {
  return local.some((pattern) => matches(pattern, stage));
}

/** The entries of `stages` that apply, in the order of the file. */
export function overridesFor({ stages }: SlurmSite, stage: Stage): SlurmOptions[] {
  return stages.filter(({ pattern }) => matches(pattern, stage)).map(({ options }) => options);
}

/** A site file serves many pipelines, so only a name that is nearly one of this pipeline's gets a warning. */
export function warnOfMisspelling(site: SlurmSite, pipeline: Pipeline, mistakes: Mistakes): void {
  const stages = [...pipeline.stages.values()];
  for (const pattern of [...site.local, ...site.stages.map((entry) => entry.pattern)]) {
    const near = !stages.some((stage) => matches(pattern, stage)) && closest(pattern.text, stages.flatMap(namesOf));
    if (near) mistakes.warn(pattern.place, `"${pattern.text}" is no stage of this pipeline; did you mean "${near}"?`);
  }
}
