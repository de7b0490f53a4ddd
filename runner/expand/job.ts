/** A job: a stage under one choice of the axes that reach it, with every value worked out. */
import type { Place } from '../errors.js';
import type { Stage } from '../read/model.js';
import type { Json } from '../stage.js';
import type { Content } from '../store/content.js';

/** The label of each axis that reaches a job, in the order of the file. */
export type Variant = Readonly<Record<string, string>>;

/** A file or folder of the user's. */
export interface SourceInput {
  readonly kind: 'source';
  readonly path: string;
  readonly place: Place;
  /** What it held, when nothing is there because an archive left it out. That serves keys, but no job can run on it. */
  readonly leftOut?: Content;
}

export interface OutputInput {
  readonly kind: 'output';
  readonly job: Job;
  /** An output's name, or `metrics`. */
  readonly output: string;
  /** Within the output; empty for the whole of it. */
  readonly path: string;
}

export type SingleInput = SourceInput | OutputInput;

/** The job gets these as one folder. A gather's entries are named by their variants, a list's by number. */
export interface ManyInputs {
  readonly kind: 'gather' | 'list';
  readonly entries: ReadonlyMap<string, SingleInput>;
}

export type Input = SingleInput | ManyInputs;

export interface Resources {
  readonly cpus?: number;
  readonly gpus?: number;
  /** In bytes. */
  readonly memory?: number;
  /** In seconds. */
  readonly time?: number;
}

export interface Job {
  readonly stage: Stage;
  readonly variant: Variant;
  readonly inputs: ReadonlyMap<string, Input>;
  /** For a command, the text of each variable. For any other stage, typed values with defaults filled in. */
  readonly settings: Readonly<Record<string, Json>>;
  readonly resources: Resources;
  readonly env: Readonly<Record<string, string>>;
  /** By their paths from the stage's file, which they keep in the job's folder. */
  readonly files: ReadonlyMap<string, SourceInput>;
  readonly tools: readonly string[];
  /** Programs on the PATH that it names by their absolute paths. */
  readonly programs: readonly string[];
  readonly parents: readonly Job[];
  /** Asked for itself, not only as another's input. */
  readonly isGoal: boolean;
}

/** A label within a file's name. What a shell or a path would misread is written as in a URL. */
function escapeLabel(label: string): string {
  return label.replace(/[\p{Cc}/,%]/gu, (character) => encodeURIComponent(character));
}

/** `loss=none,seed=1`, or nothing when no axis reaches the job. */
export function variantLabel(variant: Variant): string {
  return Object.entries(variant)
    .map(([axis, label]) => `${axis}=${escapeLabel(label)}`)
    .join(',');
}

export function jobName(stage: string, variant: Variant): string {
  const label = variantLabel(variant);
  return label ? `${stage}[${label}]` : stage;
}

export function nameOf(job: Job): string {
  return jobName(job.stage.name, job.variant);
}

export function singlesOf(input: Input): SingleInput[] {
  return 'entries' in input ? [...input.entries.values()] : [input];
}
