/** The order in which a trace's nodes are computed. */
import type { LoopNode, Node, Program, Tensor, Update } from './graph.js';

/** Everything reachable from the roots, each after all that it depends on. Iterative, as deep models are long chains. */
export function inOrder<T>(roots: readonly T[], dependencies: (item: T) => readonly T[]): T[] {
  const ordered: T[] = [];
  const seen = new Set<T>();
  const stack = roots.map((item) => ({ item, expanded: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.expanded) ordered.push(top.item);
    else if (!seen.has(top.item)) {
      seen.add(top.item);
      stack.push({ item: top.item, expanded: true });
      for (const item of dependencies(top.item)) stack.push({ item, expanded: false });
    }
  }
  return ordered;
}

/** Divides what the roots depend on: the items that depend on `varying`, in order, and the others that those use. */
export function divide<T>(
  roots: readonly T[],
  varying: readonly T[],
  dependencies: (item: T) => readonly T[],
): { inside: T[]; captured: T[] } {
  const reached = new Set(varying);
  const inside = inOrder(roots, dependencies).filter(
    (item) => dependencies(item).some((used) => reached.has(used)) && reached.add(item),
  );
  const used = new Set([...roots, ...inside.flatMap(dependencies)]);
  return { inside, captured: [...used].filter((item) => !reached.has(item)) };
}

const nodeOf = (tensor: Tensor): Node => tensor.node;

/** A loop's body is what depends on the values that it carries. All else is computed once, before the loop. */
export function bodyOf(loop: LoopNode): { inside: Node[]; captured: Node[] } {
  const roots = loop.carried.map(({ next }) => next.node);
  const varying = [loop.iteration, ...loop.carried.map(({ current }) => current)].map(nodeOf);
  return divide(roots, varying, (node) => (node.kind === 'op' ? node.inputs.map(nodeOf) : []));
}

export function dependenciesOf(node: Node): Node[] {
  if (node.kind === 'op') return node.inputs.map(nodeOf);
  if (node.kind !== 'loop') return [];
  return [node.count.node, ...node.carried.map(({ start }) => start.node), ...bodyOf(node).captured];
}

/** The tensors that an update takes, in the order of TensorFlow's op for it. */
export function operandsOf(update: Update): Tensor[] {
  if (update.kind === 'assign') return [update.value];
  return [update.stepSize, update.beta1, update.beta2, update.epsilon, update.gradient];
}

/** What a program must have computed by its end. */
export function goalsOf(program: Program): Node[] {
  return [...Object.values(program.outputs), ...(program.updates ?? []).flatMap(operandsOf)].map(nodeOf);
}

/** The nodes that a program computes, each after its inputs, without the bodies of loops. */
export function nodesOf(program: Program): Node[] {
  return inOrder(goalsOf(program), dependenciesOf);
}
