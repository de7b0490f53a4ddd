/** The values of an axis, and how typed text finds one. */
import type { Mistakes, Place } from '../errors.js';
import { suggestion } from '../words.js';
import { isEmpty, type MapEntry, type Node, type ScalarNode, scalarsOf } from './tree.js';

export interface DeclaredAxis {
  readonly name: string;
  readonly values: ReadonlyMap<string, { readonly label: ScalarNode; readonly content?: Node }>;
  readonly place: Place;
}

interface Labelled {
  readonly name: string;
  readonly values: ReadonlyMap<string, { readonly label: ScalarNode }>;
}

export function declareAxis({ key, value: node }: MapEntry, mistakes: Mistakes): DeclaredAxis {
  const written: { label: ScalarNode; content?: Node }[] =
    node.kind === 'map'
      ? node.entries.map(({ key, value }) => ({ label: key, content: isEmpty(value) ? undefined : value }))
      : scalarsOf(node, `the axis "${key.text}"`, mistakes).map((label) => ({ label }));
  const values = new Map<string, (typeof written)[number]>();
  for (const value of written) {
    const { text, place } = value.label;
    if (values.has(text)) mistakes.add(place, `the axis "${key.text}" has the value "${text}" twice`);
    else if (text === '*') mistakes.add(place, '"*" stands for all values, so it cannot be one');
    else values.set(text, value);
  }
  if (values.size === 0) mistakes.stop(key.place, `the axis "${key.text}" needs at least one value`);
  return { name: key.text, values, place: key.place };
}

/** The label that the text names. A number may be spelt another way: 0.001 finds 1e-3. */
export function labelOf(axis: Labelled, text: string): string | undefined {
  if (axis.values.has(text)) return text;
  const number = text.trim() === '' ? Number.NaN : Number(text);
  const equal = [...axis.values.values()].filter(({ label }) => label.value === number);
  return equal.length === 1 ? equal[0].label.text : undefined;
}

export function findLabel(axis: Labelled, text: string, place: Place, mistakes: Mistakes): string | undefined {
  const label = labelOf(axis, text);
  if (label === undefined) {
    mistakes.add(place, `"${text}" is no value of the axis "${axis.name}"${suggestion(text, axis.values.keys())}`);
  }
  return label;
}

export function findAxis<A>(
  axes: ReadonlyMap<string, A>,
  name: string,
  place: Place,
  mistakes: Mistakes,
): A | undefined {
  const axis = axes.get(name);
  if (!axis) mistakes.add(place, `unknown axis "${name}"${suggestion(name, axes.keys())}`);
  return axis;
}
