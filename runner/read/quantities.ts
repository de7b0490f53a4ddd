/** Counts, sizes and times, as the pipeline file and the site file give them. */
import type { Mistakes } from '../errors.js';
import { parseDuration, parseSize } from '../units.js';
import { isEmpty, type Node } from './tree.js';

export interface Quantity {
  readonly parse: (text: string) => number | undefined;
  readonly expected: string;
}

export const wholeNumber = (least: number): Quantity => ({
  parse: (text) => (/^\d{1,6}$/.test(text) && Number(text) >= least ? Number(text) : undefined),
  expected: `a whole number from ${least}`,
});

export const QUANTITIES = {
  cpus: wholeNumber(1),
  gpus: wholeNumber(0),
  memory: { parse: parseSize, expected: 'a size such as 512M or 4G' },
  time: { parse: parseDuration, expected: 'a time such as 90s, 30m or 2h' },
} as const satisfies Record<string, Quantity>;

export function quantityOf(
  node: Node | undefined,
  name: string,
  { parse, expected }: Quantity,
  mistakes: Mistakes,
): number | undefined {
  if (isEmpty(node)) return undefined;
  const value = node.kind === 'scalar' ? parse(node.text) : undefined;
  if (value === undefined) mistakes.add(node.place, `"${name}" must be ${expected}`);
  return value;
}
