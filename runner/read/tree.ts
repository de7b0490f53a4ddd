/** A YAML document as plain data in which every value knows where it was written, and how. */
import type { Mistakes, Place } from '../errors.js';
import { suggestion } from '../words.js';

export interface ScalarNode {
  readonly kind: 'scalar';
  readonly value: string | number | boolean | null;
  /** As it was typed: `1e-5`, not 0.00001. */
  readonly text: string;
  readonly place: Place;
}

export interface ListNode {
  readonly kind: 'list';
  readonly items: readonly Node[];
  readonly place: Place;
}

export interface MapEntry {
  readonly key: ScalarNode;
  readonly value: Node;
}

export interface MapNode {
  readonly kind: 'map';
  readonly entries: readonly MapEntry[];
  readonly place: Place;
}

export type Node = ScalarNode | ListNode | MapNode;

export function isEmpty(node: Node | undefined): node is undefined | (ScalarNode & { value: null }) {
  return node === undefined || (node.kind === 'scalar' && node.value === null);
}

export function fieldOf(node: Node | undefined, name: string): Node | undefined {
  return node?.kind === 'map' ? node.entries.find(({ key }) => key.text === name)?.value : undefined;
}

/** The entries of a map that may be left out or empty. */
export function entriesOf(node: Node | undefined, what: string, mistakes: Mistakes): readonly MapEntry[] {
  if (isEmpty(node)) return [];
  if (node.kind === 'map') return node.entries;
  const hint =
    node.kind === 'scalar' && node.text.includes(':\u00a0') ? '; the space after this colon is a no-break space' : '';
  mistakes.add(node.place, `${what} must be a map of "name: value" pairs${hint}`);
  return [];
}

/** A map with a fixed set of keys. */
export function fieldsOf<Key extends string>(
  node: Node | undefined,
  what: string,
  keys: readonly Key[],
  mistakes: Mistakes,
): Partial<Record<Key, Node>> {
  const fields: Partial<Record<Key, Node>> = {};
  for (const { key, value } of entriesOf(node, what, mistakes)) {
    if (keys.includes(key.text as Key)) fields[key.text as Key] = value;
    else mistakes.add(key.place, `unknown key "${key.text}" in ${what}${suggestion(key.text, keys)}`);
  }
  return fields;
}

/** A list, where one item may stand without its brackets. */
export function itemsOf(node: Node | undefined): readonly Node[] {
  if (isEmpty(node)) return [];
  return node.kind === 'list' ? node.items : [node];
}

export function scalarOf(node: Node, what: string, mistakes: Mistakes): ScalarNode | undefined {
  if (node.kind === 'scalar') return node;
  mistakes.add(node.place, `${what} must be a single value, not a ${node.kind}`);
  return undefined;
}

export function scalarsOf(node: Node | undefined, what: string, mistakes: Mistakes): ScalarNode[] {
  return itemsOf(node).flatMap((item) => scalarOf(item, `each item of ${what}`, mistakes) ?? []);
}
