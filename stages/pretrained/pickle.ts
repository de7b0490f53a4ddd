/**
 * Reads the part of Python's pickle format (protocols 2 to 5) that PyTorch uses for weights. A pickle is a program for
 * a stack machine, which may name and call any Python function. This machine has only what its caller gives it.
 */

export interface PickleWorld {
  /** What a name such as `collections.OrderedDict` stands for. Throws for one that is not known. */
  global(name: string): unknown;
  /** What a reference to something outside the pickle stands for. */
  persistent(id: unknown): unknown;
}

const STOP = 0x2e;

/** Gives the pickle that starts at `start`, and where it ends. Tuples and lists are arrays; a dict is a Map. */
export function unpickle(bytes: Buffer, start: number, world: PickleWorld): { value: unknown; end: number } {
  let at = start;
  let stack: unknown[] = [];
  const marked: unknown[][] = [];
  const memo = new Map<number, unknown>();

  const take = (count: number): Buffer => {
    if (at + count > bytes.length) throw new Error('it is cut short');
    at += count;
    return bytes.subarray(at - count, at);
  };
  const unsigned = (width: number): number => take(width).readUIntLE(0, width);
  const text = (width: number): string => take(unsigned(width)).toString();
  const line = (): string =>
    take((bytes.indexOf('\n', at) + 1 || Infinity) - at)
      .toString()
      .trimEnd();
  /** In two's complement. Only the legacy format's magic number is too large to be exact. */
  const long = (): number =>
    take(unsigned(1)).reduceRight(
      (sum, byte, i, all) => sum * 256 + (i === all.length - 1 ? (byte << 24) >> 24 : byte),
      0,
    );

  const push = (value: unknown): unknown => stack.push(value);
  const pop = (count: number): unknown[] => stack.splice(-count);
  const popToMark = (): unknown[] => {
    const items = stack;
    stack = marked.pop() ?? [];
    return items;
  };
  const append = (items: readonly unknown[]): void => {
    for (const item of items) (stack.at(-1) as unknown[]).push(item);
  };
  const setItems = (items: readonly unknown[]): void => {
    for (let i = 0; i < items.length; i += 2) (stack.at(-1) as Map<unknown, unknown>).set(items[i], items[i + 1]);
  };
  const call = ([callee, values]: readonly unknown[]): unknown =>
    (callee as (...values: unknown[]) => unknown)(...(values as unknown[]));

  // By the names that Python's pickletools gives them.
  const operations: Readonly<Record<number, () => unknown>> = {
    /* PROTO */ 128: () => take(1),
    /* FRAME */ 149: () => take(8),
    /* NONE */ 78: () => push(null),
    /* NEWTRUE */ 136: () => push(true),
    /* NEWFALSE */ 137: () => push(false),
    /* BININT */ 74: () => push(take(4).readInt32LE()),
    /* BININT1 */ 75: () => push(unsigned(1)),
    /* BININT2 */ 77: () => push(unsigned(2)),
    /* LONG1 */ 138: () => push(long()),
    /* BINFLOAT */ 71: () => push(take(8).readDoubleBE()),
    /* BINSTRING */ 84: () => push(text(4)),
    /* SHORT_BINSTRING */ 85: () => push(text(1)),
    /* BINUNICODE */ 88: () => push(text(4)),
    /* SHORT_BINUNICODE */ 140: () => push(text(1)),
    /* MARK */ 40: () => {
      marked.push(stack);
      stack = [];
    },
    /* EMPTY_TUPLE */ 41: () => push([]),
    /* TUPLE */ 116: () => push(popToMark()),
    /* TUPLE1 */ 133: () => push(pop(1)),
    /* TUPLE2 */ 134: () => push(pop(2)),
    /* TUPLE3 */ 135: () => push(pop(3)),
    /* EMPTY_LIST */ 93: () => push([]),
    /* APPEND */ 97: () => append(pop(1)),
    /* APPENDS */ 101: () => append(popToMark()),
    /* EMPTY_DICT */ 125: () => push(new Map()),
    /* SETITEM */ 115: () => setItems(pop(2)),
    /* SETITEMS */ 117: () => setItems(popToMark()),
    /* BINPUT */ 113: () => memo.set(unsigned(1), stack.at(-1)),
    /* LONG_BINPUT */ 114: () => memo.set(unsigned(4), stack.at(-1)),
    /* MEMOIZE */ 148: () => memo.set(memo.size, stack.at(-1)),
    /* BINGET */ 104: () => push(memo.get(unsigned(1))),
    /* LONG_BINGET */ 106: () => push(memo.get(unsigned(4))),
    /* GLOBAL */ 99: () => push(world.global(`${line()}.${line()}`)),
    /* STACK_GLOBAL */ 147: () => push(world.global(pop(2).join('.'))),
    /* BINPERSID */ 81: () => push(world.persistent(stack.pop())),
    /* REDUCE */ 82: () => push(call(pop(2))),
    // It sets an object's attributes. A state dict has only `_metadata`, which says nothing of the weights.
    /* BUILD */ 98: () => pop(1),
  };
  for (let code = unsigned(1); code !== STOP; code = unsigned(1)) {
    if (!operations[code]) throw new Error(`byte ${at - 1} is no part of a pickle of weights`);
    operations[code]();
  }
  return { value: stack.pop(), end: at };
}
