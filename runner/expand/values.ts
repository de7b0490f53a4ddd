/** What an expression comes to under one choice of the axes. */
import type { Place } from '../errors.js';
import type { Broken, Section, Stage } from '../read/model.js';
import type { ScalarNode } from '../read/tree.js';
import type { Variant } from './job.js';

export interface ScalarValue extends ScalarNode {
  /** Where the start of the text was written, if elsewhere: a path is relative to that file. */
  readonly origin?: Place;
}

export interface OutputValue {
  readonly kind: 'output';
  readonly cell: Cell;
  readonly output: string;
  readonly path: string;
  readonly place: Place;
}

export interface GatherValue {
  readonly kind: 'gather';
  readonly axes: readonly string[];
  readonly entries: ReadonlyMap<string, OutputValue>;
  readonly place: Place;
}

export type Value =
  | ScalarValue
  | OutputValue
  | GatherValue
  | Broken
  | { readonly kind: 'list'; readonly items: readonly Value[]; readonly place: Place }
  | { readonly kind: 'map'; readonly fields: ReadonlyMap<string, Value>; readonly place: Place };

/** A job before its values have been checked. Only the cells that a goal needs become jobs. */
export interface Cell {
  readonly stage: Stage;
  readonly variant: Variant;
  readonly sections: Readonly<Partial<Record<Section, Value>>>;
  readonly parents: ReadonlySet<Cell>;
  /** Mistakes that count only if the cell is needed. */
  readonly faults: readonly (readonly [Place, string])[];
}

export function isNull(value: Value): boolean {
  return value.kind === 'scalar' && value.value === null;
}

/** The items of a list, flattened and without nulls. Any other value is a list of one. */
export function itemsIn(value: Value | undefined): Value[] {
  if (!value || isNull(value)) return [];
  return value.kind === 'list' ? value.items.flatMap(itemsIn) : [value];
}

/** Every value that holds no others. */
export function leavesOf(value: Value): Value[] {
  if (value.kind === 'list') return value.items.flatMap(leavesOf);
  return value.kind === 'map' ? [...value.fields.values()].flatMap(leavesOf) : [value];
}
