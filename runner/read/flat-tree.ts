/** A file's tree as one list of plain values, whose JSON is a tenth as long, and so much quicker to write and read. */
import type { MapEntry, Node, ScalarNode } from './tree.js';

export type Flat = ScalarNode['value'][];

/** Each node gives its line, its column and a tag. A list or a map goes on with its length, and then what it holds. */
const [TEXT, OTHER_SCALAR, LIST, MAP] = [0, 1, 2, 3];

export function flatten(node: Node, flat: Flat = []): Flat {
  const { line, column } = node.place;
  if (node.kind === 'list') {
    flat.push(line, column, LIST, node.items.length);
    for (const item of node.items) flatten(item, flat);
  } else if (node.kind === 'map') {
    flat.push(line, column, MAP, node.entries.length);
    for (const { key, value } of node.entries) flatten(value, flatten(key, flat));
  } else if (node.value === node.text) flat.push(line, column, TEXT, node.text);
  else flat.push(line, column, OTHER_SCALAR, node.text, node.value);
  return flat;
}

export function unflatten(flat: Flat, file: string): Node {
  let at = 0;
  const next = (): Node => {
    const place = { file, line: flat[at++] as number, column: flat[at++] as number };
    const tag = flat[at++];
    if (tag === TEXT || tag === OTHER_SCALAR) {
      const text = flat[at++] as string;
      return { kind: 'scalar', value: tag === TEXT ? text : flat[at++], text, place };
    }
    const length = flat[at++] as number;
    if (tag === LIST) return { kind: 'list', items: new Array(length).fill(0).map(next), place };
    return { kind: 'map', entries: new Array(length).fill(0).map(nextEntry), place };
  };
  const nextEntry = (): MapEntry => ({ key: next() as ScalarNode, value: next() });
  return next();
}
