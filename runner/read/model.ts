/** A pipeline file once it has been read and checked. */
import type { Place } from '../errors.js';
import type { Outputs, StageDefinition } from '../stage.js';
import type { Paths } from './paths.js';
import type { Assignment } from './restored.js';
import type { ScalarNode } from './tree.js';

/** `$params.name.field` or `$axes.name.field`. */
export interface Variable {
  readonly scope: 'params' | 'axes';
  readonly name: string;
  readonly fields: readonly string[];
}

/** Text with variables in it. */
export type Template = readonly (string | Variable)[];

export interface Pin {
  readonly axis: string;
  /** Absent in a gather, `@axis=*`. */
  readonly value?: Template;
}

export interface OutputReference {
  readonly kind: 'output';
  readonly stage: string;
  readonly output: string;
  /** Within the output, when that is a folder. */
  readonly path: Template;
  readonly pins: readonly Pin[];
  /** A gather here also takes in the replicates, as the input's definition asks. */
  readonly withReplicates?: true;
  readonly place: Place;
}

export interface Choice {
  readonly kind: 'by';
  readonly axis: string;
  readonly cases: ReadonlyMap<string, Expression>;
  readonly otherwise?: Expression;
  readonly place: Place;
}

/** Stands where a mistake has been reported already, so that the rest can still be checked. */
export interface Broken {
  readonly kind: 'broken';
  readonly place: Place;
}

export type Expression =
  | ScalarNode
  | OutputReference
  | Choice
  | Broken
  | { readonly kind: 'template'; readonly parts: Template; readonly place: Place }
  | { readonly kind: 'list'; readonly items: readonly Expression[]; readonly place: Place }
  | { readonly kind: 'map'; readonly fields: ReadonlyMap<string, Expression>; readonly place: Place };

export interface AxisValue {
  readonly label: ScalarNode;
  /** What stands after the label: usually a map of fields. */
  readonly content?: Expression;
}

export interface Axis {
  readonly name: string;
  /** By label. The first is the baseline. */
  readonly values: ReadonlyMap<string, AxisValue>;
  readonly place: Place;
}

/** A user's own stage, bundled with its local imports. */
export interface StageModule {
  readonly path: string;
  readonly bundle: string;
  /** The digest of each local file and the version of each package. */
  readonly identity: Readonly<Record<string, string>>;
  /** Local imports that are not found where they are written, but through a link or by a package's name. */
  readonly detours: readonly string[];
}

export type Work =
  | { readonly kind: 'command'; readonly script: string; readonly place: Place }
  | { readonly kind: 'built-in'; readonly definition: StageDefinition }
  | { readonly kind: 'module'; readonly definition: StageDefinition; readonly module: StageModule };

/** The parts of a stage that may differ between its jobs. */
export const VARYING_SECTIONS = ['inputs', 'with', 'resources', 'env', 'files', 'tools', 'untracked'] as const;
export type Section = (typeof VARYING_SECTIONS)[number];

export interface Stage {
  readonly name: string;
  readonly place: Place;
  readonly work: Work;
  readonly outputs: Outputs;
  readonly sections: Readonly<Partial<Record<Section, Expression>>>;
  readonly secrets: readonly string[];
}

/** For each axis, the labels to run. An axis left out takes the default of the plan. */
export type Product = ReadonlyMap<string, readonly string[]>;

export interface Plan {
  readonly name: string;
  readonly place: Place;
  readonly goals: readonly string[];
  readonly products: readonly Product[];
}

export interface Pipeline {
  readonly file: string;
  /** This file and all that it includes. */
  readonly files: readonly string[];
  readonly paths: Paths;
  readonly params: ReadonlyMap<string, Expression>;
  /** The overrides that are in force. */
  readonly set: readonly Assignment[];
  readonly axes: ReadonlyMap<string, Axis>;
  readonly replicates: readonly string[];
  /** Each after all that it reads. A stage with a mistake that hides its meaning is left out. */
  readonly stages: ReadonlyMap<string, Stage>;
  /** Every stage's name, with the stages that it reads under any choice of the axes. */
  readonly reads: ReadonlyMap<string, ReadonlySet<string>>;
  readonly plans: ReadonlyMap<string, Plan>;
}

export function fileNameOf(outputs: Outputs, name: string): string {
  return outputs[name].fileName ?? name;
}
