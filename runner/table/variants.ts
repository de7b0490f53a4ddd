/** Variants that lack some axes: under `loss: none`, say, the axis `tokens` may never be asked for. */
import type { Variant } from '../expand/job.js';

export function keepAxes(variant: Variant, keep: (axis: string) => boolean): Variant {
  return Object.fromEntries(Object.entries(variant).filter(([axis]) => keep(axis)));
}

/** Whether the choice, which may name more axes, leads to this variant. */
export function isWithin(variant: Variant, choice: Variant): boolean {
  return Object.entries(variant).every(([axis, label]) => choice[axis] === label);
}

/** Gives a quick way to find the item that a choice leads to. */
export function variantFinder<Item extends { readonly variant: Variant }>(
  items: readonly Item[],
): (choice: Variant) => Item | undefined {
  const keyOf = (axes: readonly string[], choice: Variant): string =>
    JSON.stringify(axes.map((axis) => [axis, choice[axis]]));
  const byKey = new Map(items.map((item) => [keyOf(Object.keys(item.variant), item.variant), item]));
  const shapes = [...new Map(items.map(({ variant }) => [Object.keys(variant).join(), Object.keys(variant)])).values()];
  return (choice) => shapes.map((axes) => byKey.get(keyOf(axes, choice))).find((item) => item);
}

/** `loss=none, tokens=all`, for people to read. */
export function variantWords(variant: Variant): string {
  return Object.entries(variant)
    .map(([axis, label]) => `${axis}=${label}`)
    .join(', ');
}
