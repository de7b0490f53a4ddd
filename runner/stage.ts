/**
 * The stage interface: all that a stage, built in or a user's own, knows of the runner.
 *
 * A definition is light, since every command loads all of them. Its `run` imports the real work:
 * `run: async (job) => (await import('./train.js')).train(job)`.
 */

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/**
 * What a job measured. Top-level numbers appear in tables, each with its entry in `signatures` if there is one. A list
 * of points, such as `[{step: 10, loss: 3.4}, ...]`, is drawn as a curve.
 */
export type Metrics = Record<string, Json>;

export interface InputSpec {
  readonly description: string;
  readonly kind: 'file' | 'folder' | 'any';
  readonly optional?: true;
  /** Takes one path or a list of them; the stage always gets a list. */
  readonly list?: true;
  /** Takes a gather (`@axis=*`); the stage gets a folder with one entry per variant. */
  readonly gathered?: true;
  /** The gather also takes in each replicate axis that reaches it and is not pinned. */
  readonly withReplicates?: true;
}

export interface OutputSpec {
  readonly description: string;
  /** A folder exists, empty, when the job starts. With `any`, the stage makes either. */
  readonly kind: 'file' | 'folder' | 'any';
  /** The name that it has among the artifacts. Default: the output's own name. */
  readonly fileName?: string;
}

/** A JSON Schema. A setting with neither `default` nor `required` may be left out. */
export interface SettingSpec {
  readonly description: string;
  readonly default?: Json;
  readonly required?: true;
  /** Unless it is given, the runner fills it with the replicate axes that the stage's inputs gather. */
  readonly fromReplicates?: true;
  readonly [keyword: string]: unknown;
}

export type Inputs = Readonly<Record<string, InputSpec>>;
export type Settings = Readonly<Record<string, SettingSpec>>;
export type Outputs = Readonly<Record<string, OutputSpec>>;

/** The values that a schema allows. */
type Allowed<S> = S extends { enum: readonly (infer Choice)[] }
  ? Choice
  : S extends { anyOf: readonly (infer Branch)[] }
    ? Allowed<Branch>
    : S extends { type: 'integer' | 'number' }
      ? number
      : S extends { type: 'string' }
        ? string
        : S extends { type: 'boolean' }
          ? boolean
          : S extends { type: 'array'; items: infer Item }
            ? readonly Allowed<Item>[]
            : S extends { type: 'object'; additionalProperties: infer Item }
              ? Readonly<Record<string, Allowed<Item>>>
              : Json;

export type SettingValues<S extends Settings> = {
  readonly [K in keyof S]: Allowed<S[K]> | (S[K] extends { default: Json } | { required: true } ? never : undefined);
};

export type InputPaths<I extends Inputs> = {
  readonly [K in keyof I]:
    | (I[K] extends { list: true } ? readonly string[] : string)
    | (I[K] extends { optional: true } ? undefined : never);
};

export interface Progress {
  /** Work done, and all work where known, in any one unit; the runner works out the time left. */
  readonly done: number;
  readonly total?: number;
  /** A few words for the live view, such as "step 120, loss 3.41, 9,100 tokens/s". */
  readonly detail?: string;
}

/** One run of a stage, in a process of its own. What it writes with `console` goes to the job's log. */
export interface Job<I extends Inputs = Inputs, S extends Settings = Settings, O extends Outputs = Outputs> {
  /** Absolute paths, to read only. */
  readonly inputs: InputPaths<I>;
  /** Checked against their schemas, with defaults filled in. */
  readonly settings: SettingValues<S>;
  /** Absolute paths to write. */
  readonly outputs: { readonly [K in keyof O]: string };
  /** How many cores the job was given. Outputs must not depend on it. */
  readonly cpus: number;
  readonly gpus: number;
  /** A folder that survives failed or killed attempts of the same key. */
  readonly checkpoint: string;
  /** Aborted when the run is interrupted. A stage that can resume saves, then calls `signal.throwIfAborted()`. */
  readonly signal: AbortSignal;
  /** Cheap to call often, and reaches the terminal even from a synchronous loop. */
  progress(progress: Progress): void;
  /** One line that the user must see, on the terminal as well as in the log. */
  warn(message: string): void;
  /** Records facts about how the result was made (engine, threads) that are no part of its key. */
  provenance(facts: Readonly<Record<string, Json>>): void;
}

/** A finished job, as it lies in the store. */
export interface Finished<I extends Inputs = Inputs, S extends Settings = Settings, O extends Outputs = Outputs> {
  /** The name in its stage's definition. A command has none. */
  readonly uses?: string;
  /** Absolute paths, to read only. A gather, or another job's metrics, is no file and so is absent. */
  readonly inputs: InputPaths<I>;
  readonly settings: SettingValues<S>;
  readonly outputs: { readonly [K in keyof O]: string };
  readonly metrics: Metrics;
  /** The job that made an input, unless that is a list or a file of the user's. */
  makerOf(input: string): Finished | undefined;
}

/** For each metric, one number for each sentence, or whatever else a test set is made of. */
export type SentenceValues = Readonly<Record<string, ArrayLike<number>>>;

/** What a paired test needs of one result. */
export interface Evidence {
  /** Equal for two results exactly when they were scored on the same sentences, in the same order. */
  readonly testSet: string;
  /**
   * For a metric that is a mean of sentence scores, those scores. For any other, the jackknife's pseudo-values:
   * n × the score - (n - 1) × the score without that sentence.
   */
  readonly values: SentenceValues;
}

export interface Sentences {
  /** What the system under test made of each sentence. */
  readonly output: readonly string[];
  /** What to show beside that, by title, such as `source` and `reference`. */
  readonly context: Readonly<Record<string, readonly string[]>>;
  /** Each sentence's scores on its own. The first is the one to rank them by. */
  readonly scores: SentenceValues;
}

export interface Matrix {
  readonly title: string;
  readonly rows: { readonly title: string; readonly labels: readonly string[] };
  readonly columns: { readonly title: string; readonly labels: readonly string[] };
  /** By row, and then by column. */
  readonly counts: readonly (readonly number[])[];
}

/** How `table`, `diff` and `report` look into a result. Like `run`, each function imports its work. */
export interface Inspector<I extends Inputs = Inputs, S extends Settings = Settings, O extends Outputs = Outputs> {
  evidence?(job: Finished<I, S, O>): Promise<Evidence>;
  sentences?(job: Finished<I, S, O>): Promise<Sentences>;
  matrices?(job: Finished<I, S, O>): Promise<Matrix[]>;
}

/** Which end of a metric is good. One that is `neither`, such as a difference, is never compared between variants. */
export type Direction = 'higher' | 'lower' | 'neither';

export interface StageDefinition<
  I extends Inputs = Inputs,
  S extends Settings = Settings,
  O extends Outputs = Outputs,
> {
  /** `group/verb`, as written after `uses:`. */
  readonly name: string;
  /** Raise it whenever the same inputs and settings would give other outputs. */
  readonly version: number;
  /** The versions of the shared code that shapes the outputs; part of the key. */
  readonly shared?: Readonly<Record<string, number>>;
  readonly description: string;
  readonly inputs: I;
  readonly settings: S;
  readonly outputs: O;
  /** What each metric means. */
  readonly metrics?: Readonly<Record<string, string>>;
  /** The metrics that tables show unless they are asked for others. */
  readonly scores?: readonly string[];
  readonly better?: Readonly<Record<string, Direction>>;
  /** Picks the metrics, such as p-values, whose mean over replicates would say nothing. Tables show their range. */
  isUnaveraged?(metric: string): boolean;
  readonly inspect?: Inspector<I, S, O>;
  /** The stage can use many cores: unless the pipeline says otherwise, it gets a share of all that are free. */
  readonly parallel?: true;
  /** The stage needs the engine, which a cluster run installs before it submits the job. */
  readonly engine?: true;
  /** Rules that span settings or inputs, checked before anything runs. Returns one sentence per mistake. */
  check?(settings: SettingValues<S>, givenInputs: readonly (keyof I)[]): string[];
  run(job: Job<I, S, O>): Promise<Metrics | undefined>;
}

/** The job type of a definition, for the module that holds its work. */
export type JobOf<D> = D extends StageDefinition<infer I, infer S, infer O> ? Job<I, S, O> : never;

/** The same for the module that holds its inspector's work. */
export type FinishedOf<D> = D extends StageDefinition<infer I, infer S, infer O> ? Finished<I, S, O> : never;

/** Keeps the definition's literal types, so that `job.settings` and `job.inputs` are typed. */
export function defineStage<const I extends Inputs, const S extends Settings, const O extends Outputs>(
  definition: StageDefinition<I, S, O>,
): StageDefinition<I, S, O> {
  return definition;
}

/**
 * A fault in what the user gave, shown as its message alone with no stack. The message names the file, line and
 * cause. Where it holds a path from `job.inputs`, the runner puts the name that the user knows in its place.
 */
export class InputError extends Error {
  override readonly name = 'InputError';
}
