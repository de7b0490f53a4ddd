/** `plans:`, the named slices of the grid. */
import type { Mistakes, Place } from '../errors.js';
import { suggestion } from '../words.js';
import { findAxis, findLabel } from './axes.js';
import type { Axis, Plan, Product } from './model.js';
import { entriesOf, fieldsOf, itemsOf, type Node, scalarsOf } from './tree.js';

export const PLAN_KEYS = ['description', 'goals', 'vary'] as const;

/** The labels that the texts name, where `*` names all. */
export function chooseLabels(
  axis: Axis,
  texts: readonly { text: string; place: Place }[],
  mistakes: Mistakes,
): string[] {
  const labels = texts.flatMap(({ text, place }) =>
    text === '*' ? [...axis.values.keys()] : (findLabel(axis, text, place, mistakes) ?? []),
  );
  return [...new Set(labels)];
}

function readProduct(node: Node, axes: ReadonlyMap<string, Axis>, mistakes: Mistakes): Product {
  const product = new Map<string, string[]>();
  for (const { key, value } of entriesOf(node, 'each item of "vary"', mistakes)) {
    const axis = findAxis(axes, key.text, key.place, mistakes);
    // A bare `null` is a label here, not an empty list.
    const texts = value.kind === 'scalar' ? [value] : scalarsOf(value, `"${key.text}"`, mistakes);
    if (texts.length === 0) mistakes.add(value.place, `give "${key.text}" a value, a list of values or '*'`);
    const labels = axis ? chooseLabels(axis, texts, mistakes) : [];
    if (labels.length > 0) product.set(key.text, labels);
  }
  return product;
}

export function readPlans(
  node: Node | undefined,
  axes: ReadonlyMap<string, Axis>,
  stages: ReadonlyMap<string, unknown>,
  mistakes: Mistakes,
): Map<string, Plan> {
  const plans = new Map<string, Plan>();
  for (const { key, value } of entriesOf(node, '"plans"', mistakes)) {
    const fields = fieldsOf(value, `the plan "${key.text}"`, PLAN_KEYS, mistakes);
    const goals = scalarsOf(fields.goals, '"goals"', mistakes);
    for (const { text, place } of goals) {
      if (!stages.has(text)) mistakes.add(place, `unknown stage "${text}"${suggestion(text, stages.keys())}`);
    }
    const products = itemsOf(fields.vary).map((item) => readProduct(item, axes, mistakes));
    plans.set(key.text, {
      name: key.text,
      place: key.place,
      goals: goals.map(({ text }) => text),
      products: products.length > 0 ? products : [new Map()],
    });
  }
  return plans;
}
