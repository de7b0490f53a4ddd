/** A differentiable recurrence over time: the step is traced once, and so is its gradient. */
import { addAll, backpropagate, withGradients } from './gradients.js';
import { leaf, type Node, type Tensor } from './graph.js';
import { Loop } from './loop.js';
import {
  add,
  batchMatMul,
  gather,
  matMul,
  reshape,
  reverse,
  shapeOf,
  sizeOf,
  subtract,
  sum,
  transpose,
  zerosLike,
} from './ops.js';
import { bodyOf, divide } from './order.js';

export type Step = (state: readonly Tensor[], inputs: readonly Tensor[]) => { state: Tensor[]; outputs: Tensor[] };

/** Gives, in the backward loop, any tensor that was traced from the forward loop's values at that `iteration`. */
function replaying(forward: Loop, iteration: Tensor): (tensor: Tensor) => Tensor {
  const { carried } = forward.node;
  const computed = new Set([...bodyOf(forward.node).inside, ...carried.map(({ current }) => current.node)]);
  const saved = new Map<Node, Tensor[]>([[forward.node.iteration.node, [iteration]]]);
  const rebuilt = new Map<Node, Node>();
  const replay = (tensor: Tensor): Tensor => {
    const { node, index } = tensor;
    if (computed.has(node) || saved.has(node)) {
      const outputs = saved.get(node) ?? [];
      saved.set(node, outputs);
      outputs[index] ??= forward.collect(tensor).at(iteration);
      return outputs[index];
    }
    if (node.kind !== 'op') return tensor;
    if (!rebuilt.has(node)) {
      const inputs = node.inputs.map(replay);
      rebuilt.set(node, inputs.some((input, i) => input.node !== node.inputs[i].node) ? { ...node, inputs } : node);
    }
    return leaf(rebuilt.get(node) ?? node, tensor.dtype, index);
  };
  return replay;
}

/**
 * The sum of a term over all passes. A weight's gradient is a product a' x b in each pass, and one product of the
 * stacked operands is several times faster than their sum.
 */
function sumOverTime(loop: Loop, term: Tensor, shape: Tensor): Tensor {
  const { node } = term;
  const stacked = (x: Tensor): Tensor => loop.collect(x).stacked();
  if (node.kind === 'op' && node.op === 'MatMul' && node.attributes.transpose_a && !node.attributes.transpose_b) {
    const [a, b] = node.inputs.map(stacked).map((x) => reshape(x, [-1, sizeOf(x, 2)]));
    return matMul(a, b, { transposeA: true });
  }
  if (node.kind === 'op' && node.op === 'BatchMatMulV2' && node.attributes.adj_x && !node.attributes.adj_y) {
    const byGroup = node.inputs.map((x) => transpose(stacked(x), [1, 0, 2, 3]));
    const [a, b] = byGroup.map((x) => reshape(x, [sizeOf(x, 0), -1, sizeOf(x, 3)]));
    return batchMatMul(a, b, { transposeA: true });
  }
  return reshape(sum(stacked(term), 0), shape);
}

/**
 * Runs `step` along the first axis of `inputs`, from the state `start`. Gives the last state, and the outputs along a
 * new first axis. Operands of `batchMatMul` in the step have three axes.
 */
export function scan(step: Step, start: readonly Tensor[], inputs: readonly Tensor[]): ReturnType<Step> {
  const count = sizeOf(inputs[0], 0);
  const forward = new Loop(count);
  const state = start.map((tensor) => forward.carry(tensor));
  const slices = inputs.map((input) => leaf(gather(input, forward.node.iteration).node, input.dtype));
  const varying = [...state.map(({ current }) => current), ...slices];
  const made = step(varying.slice(0, state.length), slices);
  for (const [i, carried] of state.entries()) carried.update(made.state[i]);
  const values = [...state.map(({ last }) => last), ...made.outputs.map((output) => forward.collect(output).stacked())];
  const { captured } = divide([...made.state, ...made.outputs], varying, ({ origin }) => origin.sources);

  const results = withGradients(values, [...start, ...inputs, ...captured], (gradients, needed) => {
    const backward = new Loop(count);
    const time = subtract(add(count, -1), backward.node.iteration);
    const replay = replaying(forward, time);
    const dState = state.map(({ last }, i) => backward.carry(gradients[i] ?? zerosLike(last)));
    const seeds = [...made.state, ...made.outputs].flatMap((tensor, i) => {
      const gradient = i < state.length ? dState[i].current : gradients[i] && gather(gradients[i], time);
      return gradient ? [[tensor, gradient] as const] : [];
    });
    const sources = [...varying, ...captured];
    const targets = sources.filter((_, i) => i < state.length || needed[i]);
    const found = backpropagate(seeds, targets);
    return sources.map((source, i) => {
      if (!targets.includes(source)) return undefined;
      const terms = found[targets.indexOf(source)].map(replay);
      if (i >= varying.length) return addAll(terms.map((term) => sumOverTime(backward, term, shapeOf(source))));
      const gradient = addAll(terms) ?? zerosLike(replay(source));
      if (i >= state.length) return reverse(backward.collect(gradient).stacked());
      dState[i].update(gradient);
      return dState[i].last;
    });
  });
  return { state: results.slice(0, state.length), outputs: results.slice(state.length) };
}
