/** Reverse-mode differentiation of a trace. */
import { type Origin, record, type Tensor } from './graph.js';
import { inOrder } from './order.js';

/** The same values, with their gradients sent straight to `sources`, whatever ops computed them. */
export function withGradients(
  values: readonly Tensor[],
  sources: readonly Tensor[],
  backward: Origin['backward'],
): Tensor[] {
  const results: Tensor[] = [];
  const origin = { sources, results, backward };
  results.push(...values.map((value) => ({ ...value, origin })));
  return results;
}

/** For one result. `backward` gives a way to build each source's gradient, which is called if a weight needs it. */
export function withGradient(
  value: Tensor,
  sources: readonly Tensor[],
  backward: (gradient: Tensor) => readonly (() => Tensor)[],
): Tensor {
  return withGradients([value], sources, ([gradient], needed) =>
    backward(gradient as Tensor).map((build, i) => (needed[i] ? build() : undefined)),
  )[0];
}

export function addAll(terms: readonly Tensor[]): Tensor | undefined {
  return terms.length === 0 ? undefined : terms.reduce((a, b) => record('AddV2', [a, b]));
}

/** Extends the trace, from some tensors' gradients back to the targets'. Gives the terms that add up to each. */
export function backpropagate(seeds: readonly (readonly [Tensor, Tensor])[], targets: readonly Tensor[]): Tensor[][] {
  const isTarget = new Set(targets);
  const origins = (tensors: readonly Tensor[]): Origin[] =>
    tensors.filter((tensor) => !isTarget.has(tensor)).map(({ origin }) => origin);
  const ordered = inOrder(origins(seeds.map(([tensor]) => tensor)), ({ sources }) => origins(sources));

  const reached = new Set<Origin>();
  const isNeeded = (tensor: Tensor): boolean =>
    isTarget.has(tensor) || (reached.has(tensor.origin) && (tensor.dtype === 'float32' || tensor.dtype === 'bfloat16'));
  for (const origin of ordered) if (origin.sources.some(isNeeded)) reached.add(origin);

  const terms = new Map<Tensor, Tensor[]>();
  const send = (to: Tensor, term: Tensor | undefined): void => {
    if (!term || !isNeeded(to)) return;
    if (!isTarget.has(to) && !to.origin.backward) {
      throw new Error(`${to.node.kind === 'op' ? to.node.op : to.node.kind} has no gradient`);
    }
    terms.set(to, [...(terms.get(to) ?? []), term]);
  };
  for (const [tensor, gradient] of seeds) send(tensor, gradient);
  for (const origin of ordered.reverse()) {
    const found = (origin.results ?? []).map((result) => addAll(isTarget.has(result) ? [] : (terms.get(result) ?? [])));
    if (!found.some(Boolean)) continue;
    for (const [i, term] of (origin.backward?.(found, origin.sources.map(isNeeded)) ?? []).entries()) {
      send(origin.sources[i], term);
    }
  }
  return targets.map((target) => terms.get(target) ?? []);
}

/** The gradient of a scalar with respect to each weight. `seed` is the scalar's own. */
export function gradients(scalar: Tensor, weights: readonly Tensor[], seed: Tensor): Tensor[] {
  return backpropagate([[scalar, seed]], weights).map((terms) => {
    const gradient = addAll(terms);
    if (!gradient) throw new Error('a weight has no effect on the loss');
    return gradient;
  });
}
