/** Writes programs as one TensorFlow SavedModel, in protobuf's text format. */
import type { Attributes, DType, LoopNode, Node, OpNode, Program, Tensor, Update, Variable } from './graph.js';
import type { Device } from './install.js';
import { bodyOf, nodesOf, operandsOf } from './order.js';

const TYPES: Record<DType, string> = {
  float32: 'DT_FLOAT',
  bfloat16: 'DT_BFLOAT16',
  int32: 'DT_INT32',
  int16: 'DT_INT16',
  bool: 'DT_BOOL',
  list: 'DT_VARIANT',
};

/** GraphDef's version in TensorFlow 2.19. Without one, TensorFlow would read an empty shape as an unknown shape. */
const GRAPH_VERSION = 2129;

function dimensions(shape: readonly number[]): string {
  return shape.map((size) => `dim { size: ${size} }`).join(' ');
}

function encode(attributes: Attributes): Record<string, string> {
  const encoded = Object.entries(attributes).map(([key, value]) => {
    if (typeof value === 'string') return [key, `type: ${TYPES[value]}`];
    return [key, `${typeof value === 'boolean' ? 'b' : 'i'}: ${value}`];
  });
  return Object.fromEntries(encoded);
}

/** The axis, if the op reads one size from a shape. */
function sizeAxisOf({ op, inputs }: OpNode): number | undefined {
  if (op !== 'GatherV2') return undefined;
  const [{ node: table }, { node: index }] = inputs;
  const isSize = table.kind === 'op' && table.op === 'Shape' && index.kind === 'constant' && index.shape.length === 0;
  return isSize ? index.values[0] : undefined;
}

export class SavedModel {
  readonly #lines: string[] = [];
  /** Each node's outputs, by their number. */
  readonly #names = new Map<Node, (index: number) => string>();
  readonly #handles = new Map<Variable, string>();
  readonly #feeds = new Map<Node, string>();
  readonly #ends = new Map<Program, string>();

  constructor(
    programs: readonly Program[],
    private readonly device: Device,
  ) {
    for (const program of programs) this.#addProgram(program);
  }

  get text(): string {
    const graph = `graph_def {\n${this.#lines.join('\n')}\nversions { producer: ${GRAPH_VERSION} } }`;
    return `saved_model_schema_version: 1 meta_graphs { meta_info_def { tags: "serve" } ${graph} }\n`;
  }

  /** Where an input is fed, if any program uses it. */
  feedOf(input: Tensor): string | undefined {
    return this.#feeds.get(input.node);
  }

  nameOf(tensor: Tensor): string {
    return (this.#names.get(tensor.node) as (index: number) => string)(tensor.index);
  }

  /** A tensor to fetch so that the program's updates run: the binding can ask for nothing but tensors. */
  endOf(program: Program): string {
    const end = this.#ends.get(program);
    if (!end) throw new Error('the program was not loaded in this session');
    return end;
  }

  #add(
    op: string,
    inputs: readonly string[],
    attributes: Record<string, string> = {},
    name = `${op}_${this.#lines.length}`,
  ): string {
    const fields = [
      ...inputs.map((input) => `input: "${input}"`),
      ...Object.entries(attributes).map(([key, value]) => `attr { key: "${key}" value { ${value} } }`),
    ];
    this.#lines.push(`node { name: "${name}" op: "${op}" ${fields.join(' ')} }`);
    return name;
  }

  #addConstant(dtype: DType, shape: readonly number[], values: readonly number[], after: string[] = []): string {
    const content = `${dtype === 'int32' ? 'int_val' : 'float_val'}: [${values.join(', ')}]`;
    const value = `tensor { dtype: ${TYPES[dtype]} tensor_shape { ${dimensions(shape)} } ${content} }`;
    return this.#add('Const', after, { ...encode({ dtype }), value });
  }

  #handleOf(variable: Variable): string {
    const handle =
      this.#handles.get(variable) ??
      this.#add('VarHandleOp', [], {
        ...encode({ dtype: variable.dtype }),
        shape: 'shape { unknown_rank: true }',
        shared_name: `s: "variable_${this.#lines.length}"`,
      });
    this.#handles.set(variable, handle);
    return handle;
  }

  #addOp(node: OpNode, inputs: readonly string[]): string {
    const axis = this.device === 'gpu' ? sizeAxisOf(node) : undefined;
    if (axis === undefined) return this.#add(node.op, inputs, encode(node.attributes));
    // Shapes lie in the processor's memory. A slice reads them there, while a gather waits for the card and back.
    const bounds = [axis, axis + 1, 1].map((bound) =>
      this.#addConstant('int32', [1], [bound], [`^${inputs[0].split(':')[0]}`]),
    );
    return this.#add(
      'StridedSlice',
      [inputs[0], ...bounds],
      encode({ T: 'int32', Index: 'int32', shrink_axis_mask: 1 }),
    );
  }

  #addNode(node: Exclude<Node, LoopNode>, nameOf: (tensor: Tensor) => string): string {
    switch (node.kind) {
      case 'input': {
        const shape = `shape { ${dimensions(Array(node.rank).fill(-1))} }`;
        const feed = this.#add('Placeholder', [], { ...encode({ dtype: node.dtype }), shape });
        this.#feeds.set(node, `${feed}:0`);
        // A fed tensor may share JavaScript's memory. If a variable kept it, TensorFlow's threads would later free it.
        return this.#add('DeepCopy', [feed], encode({ T: node.dtype }));
      }
      case 'constant':
        return this.#addConstant(node.dtype, node.shape, node.values);
      case 'read':
        return this.#add('ReadVariableOp', [this.#handleOf(node.variable)], encode({ dtype: node.variable.dtype }));
      case 'op':
        return this.#addOp(node, node.inputs.map(nameOf));
      case 'carried':
        throw new Error("a value from a loop's body is used outside it");
    }
  }

  #addNodes(nodes: readonly Node[], nameOf: (tensor: Tensor) => string): void {
    for (const node of nodes) {
      if (this.#names.has(node)) continue;
      if (node.kind === 'loop') {
        const exits = this.#addLoop(node);
        this.#names.set(node, (index) => exits[index]);
      } else {
        const name = this.#addNode(node, nameOf);
        this.#names.set(node, (index) => `${name}:${index}`);
      }
    }
  }

  /** TensorFlow's dataflow form of a loop: values Enter a frame, Merge with the last pass's, and Switch to an Exit. */
  #addLoop(loop: LoopNode): string[] {
    const frame = `s: "loop_${this.#lines.length}"`;
    const enter = (name: string, T: DType, is_constant: boolean): string =>
      this.#add('Enter', [name], { ...encode({ T, is_constant, parallel_iterations: 10 }), frame_name: frame });
    const { inside, captured } = bodyOf(loop);
    const outside = new Set(captured);
    const inBody = (tensor: Tensor): string =>
      outside.has(tensor.node) ? enter(this.nameOf(tensor), tensor.dtype, true) : this.nameOf(tensor);

    const currents = [loop.iteration, ...loop.carried.map(({ current }) => current)];
    const starts = [this.#addConstant('int32', [], [0]), ...loop.carried.map(({ start }) => this.nameOf(start))];
    const nextName = (i: number): string => `${starts[0]}_next_${i}`;
    const merges = currents.map(({ dtype: T }, i) =>
      this.#add('Merge', [enter(starts[i], T, false), nextName(i)], encode({ T, N: 2 })),
    );
    const more = this.#add('Less', [merges[0], enter(this.nameOf(loop.count), 'int32', true)], encode({ T: 'int32' }));
    const condition = this.#add('LoopCond', [more]);
    const exits = currents.map(({ node, dtype: T }, i) => {
      const fork = this.#add('Switch', [merges[i], condition], encode({ T }));
      const current = this.#add('Identity', [`${fork}:1`], encode({ T }));
      this.#names.set(node, () => current);
      return `${this.#add('Exit', [fork], encode({ T }))}:0`;
    });

    this.#addNodes(inside, inBody);
    const one = enter(this.#addConstant('int32', [], [1]), 'int32', true);
    const counted = this.#add('AddV2', [this.nameOf(loop.iteration), one], encode({ T: 'int32' }));
    for (const [i, next] of [counted, ...loop.carried.map(({ next }) => inBody(next))].entries()) {
      this.#add('NextIteration', [next], encode({ T: currents[i].dtype }), nextName(i));
    }
    return exits.slice(1);
  }

  #addUpdate(update: Update, after: string): string {
    const handle = this.#handleOf(update.variable);
    const operands = [...operandsOf(update).map((operand) => this.nameOf(operand)), after];
    if (update.kind === 'assign') {
      return this.#add('AssignVariableOp', [handle, ...operands], encode({ dtype: update.variable.dtype }));
    }
    const moments = update.moments.map((moment) => this.#handleOf(moment));
    // Powers of zero switch off the op's own bias correction.
    const power = this.#addConstant('float32', [], [0]);
    return this.#add('ResourceApplyAdam', [handle, ...moments, power, power, ...operands], encode({ T: 'float32' }));
  }

  #addProgram(program: Program): void {
    const nodes = nodesOf(program);
    this.#addNodes(nodes, (tensor) => this.nameOf(tensor));
    const reads = nodes.flatMap((node) =>
      node.kind === 'read' ? [`^${this.nameOf(node.variable.value).split(':')[0]}`] : [],
    );
    const allRead = `^${this.#add('NoOp', reads)}`;
    const updates = (program.updates ?? []).map((update) => `^${this.#addUpdate(update, allRead)}`);
    this.#ends.set(program, `${this.#addConstant('int32', [], [0], updates)}:0`);
  }
}
