/** Runs programs op by op on TensorFlow.js's WebAssembly back end, which needs no installation. */
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import type { Engine, LoopNode, Node, OpNode, Program, Session, Tensor, Update, Values, Variable } from './graph.js';
import { bodyOf, dependenciesOf, goalsOf, nodesOf, operandsOf } from './order.js';
import { adam, kernels } from './wasm-kernels.js';

/** A tensor, or a list of them. */
type Result = tf.Tensor | tf.Tensor[];

/** Clones share their data but are disposed of one by one, so each result can own what it holds. */
function cloned(result: Result): Result {
  return Array.isArray(result) ? result.map((x) => tf.clone(x)) : tf.clone(result);
}

function applyOp({ op, attributes }: OpNode, inputs: Result[]): Result[] {
  const [list, other] = inputs as [tf.Tensor[], tf.Tensor];
  if (op === 'EmptyTensorList') return [[]];
  if (op === 'TensorListPushBack') return [[...list, other]];
  if (op === 'TensorListGetItem') return [list[other.dataSync()[0]]];
  if (op === 'TensorListStack') return [tf.stack(list)];
  return [kernels[op](inputs as tf.Tensor[], attributes)].flat();
}

/** A program's nodes in order, each with the nodes whose results nothing needs after it. */
type Plan = readonly { readonly node: Node; readonly spent: Node[] }[];

function planOf(program: Program): Plan {
  const plan = nodesOf(program).map((node) => ({ node, spent: [] as Node[] }));
  const usedLater = new Set(goalsOf(program));
  for (const { node, spent } of plan.toReversed()) {
    for (const used of dependenciesOf(node)) {
      if (!usedLater.has(used)) spent.push(used);
      usedLater.add(used);
    }
  }
  return plan;
}

/** The values of one run of a program. */
class Run {
  readonly #results = new Map<Node, Result[]>();

  constructor(
    private readonly fed: ReadonlyMap<Node, Values>,
    private readonly variables: Map<Variable, tf.Tensor>,
  ) {}

  follow(plan: Plan): void {
    for (const { node, spent } of plan) {
      this.#compute(node);
      for (const done of spent) tf.dispose(this.#results.get(done));
    }
  }

  resultOf(tensor: Tensor): tf.Tensor {
    return (this.#results.get(tensor.node) as tf.Tensor[])[tensor.index];
  }

  apply(update: Update): void {
    const operands = operandsOf(update).map((operand) => this.resultOf(operand));
    const changed = update.kind === 'adam' ? [update.variable, ...update.moments] : [update.variable];
    tf.tidy(() => {
      const values = update.kind === 'adam' ? adam([...changed.map((v) => this.#read(v)), ...operands]) : operands;
      for (const [i, variable] of changed.entries()) {
        this.variables.get(variable)?.dispose();
        this.variables.set(variable, tf.keep(tf.clone(values[i])));
      }
    });
  }

  #read(variable: Variable): tf.Tensor {
    const value = this.variables.get(variable);
    if (!value) throw new Error('a variable was read before it was assigned');
    return value;
  }

  #compute(node: Node): void {
    this.#results.set(
      node,
      tf.tidy(() => this.#evaluate(node).map(cloned)),
    );
  }

  #evaluate(node: Node): Result[] {
    switch (node.kind) {
      case 'input': {
        const { data, shape } = this.fed.get(node) as Values;
        return [tf.tensor(data, [...shape])];
      }
      case 'constant':
        return [tf.tensor([...node.values], node.shape, node.dtype as tf.DataType)];
      case 'read':
        return [this.#read(node.variable)];
      case 'op':
        return applyOp(
          node,
          node.inputs.map((input) => this.resultOf(input)),
        );
      case 'loop':
        return this.#repeat(node);
      case 'carried':
        throw new Error("a value from a loop's body is used outside it");
    }
  }

  #repeat(loop: LoopNode): Result[] {
    const { inside } = bodyOf(loop);
    const [count] = this.resultOf(loop.count).dataSync();
    let values: Result[] = loop.carried.map(({ start }) => this.resultOf(start));
    for (let pass = 0; pass < count; pass++) {
      this.#results.set(loop.iteration.node, [tf.scalar(pass, 'int32')]);
      for (const [i, { current }] of loop.carried.entries()) this.#results.set(current.node, [values[i]]);
      for (const node of inside) this.#compute(node);
      values = loop.carried.map(({ next }) => this.resultOf(next));
    }
    return values;
  }
}

class WasmSession implements Session {
  readonly #plans: Map<Program, Plan>;
  readonly #variables = new Map<Variable, tf.Tensor>();

  constructor(programs: readonly Program[]) {
    this.#plans = new Map(programs.map((program) => [program, planOf(program)]));
  }

  run<Input extends string, Output extends string>(
    program: Program<Input, Output>,
    inputs: Readonly<Record<Input, Values>>,
  ): Record<Output, Values> {
    const plan = this.#plans.get(program);
    if (!plan) throw new Error('the program was not loaded in this session');
    const fed = Object.entries<Tensor>(program.inputs).map(
      ([name, { node }]) => [node, inputs[name as Input]] as const,
    );
    const run = new Run(new Map(fed), this.#variables);
    const outputs: Record<string, Values> = {};
    tf.tidy(() => {
      run.follow(plan);
      for (const [name, tensor] of Object.entries<Tensor>(program.outputs)) {
        const result = run.resultOf(tensor);
        outputs[name] = { shape: result.shape, data: result.dataSync() as Values['data'] };
      }
      for (const update of program.updates ?? []) run.apply(update);
    });
    return outputs;
  }

  close(): void {
    tf.dispose([...this.#variables.values()]);
  }
}

export async function loadWasmEngine(): Promise<Engine> {
  if (!(await tf.setBackend('wasm'))) throw new Error('the WebAssembly back end did not start');
  return {
    name: `WebAssembly (TensorFlow.js ${tf.version_core})`,
    fastType: 'float32',
    load: (programs) => new WasmSession(programs),
  };
}
