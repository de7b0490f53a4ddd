/** Builds a loop whose length is known only when the program runs. */
import { type LoopNode, leaf, record, type Tensor } from './graph.js';
import { integer } from './ops.js';

/** TensorFlow's way to say that a size or a shape is not known. */
const UNKNOWN = -1;

export interface Carried {
  /** In the body: the value at the start of this pass. */
  readonly current: Tensor;
  /** After the loop. */
  readonly last: Tensor;
  /** Says what the next pass starts with. */
  update(next: Tensor): void;
}

export class Loop {
  readonly node: LoopNode;

  /** `count` is 1 or more. */
  constructor(count: Tensor) {
    this.node = { kind: 'loop', count, iteration: leaf({ kind: 'carried' }, 'int32'), carried: [] };
  }

  carry(start: Tensor): Carried {
    const current = leaf({ kind: 'carried' }, start.dtype);
    const entry = { start, current, next: current };
    const last = leaf(this.node, start.dtype, this.node.carried.push(entry) - 1);
    return {
      current,
      last,
      update(next) {
        entry.next = next;
      },
    };
  }

  /** Keeps a value from every pass. After the loop, gives that of one pass, or all of them along a new first axis. */
  collect(value: Tensor): { at(iteration: Tensor): Tensor; stacked(): Tensor } {
    const type = { element_dtype: value.dtype };
    const unknown = integer(UNKNOWN);
    const list = this.carry(record('EmptyTensorList', [unknown, unknown], { ...type, shape_type: 'int32' }, 'list'));
    list.update(record('TensorListPushBack', [list.current, value], type));
    return {
      at: (iteration) => record('TensorListGetItem', [list.last, iteration, unknown], type, value.dtype),
      stacked: () => record('TensorListStack', [list.last, unknown], type, value.dtype),
    };
  }
}
