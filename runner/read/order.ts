/** Puts names after all that they mention, and finds the cycles that forbid it. */

export interface Ordering {
  readonly order: readonly string[];
  /** Each as a path that ends where it began. */
  readonly cycles: readonly (readonly string[])[];
}

/** Depth first, on a stack of its own, since a chain may be longer than the call stack. */
export function dependencyOrder(mentions: ReadonlyMap<string, ReadonlySet<string>>): Ordering {
  const order: string[] = [];
  const cycles: string[][] = [];
  const state = new Map<string, 'open' | 'done'>();
  const path: { name: string; rest: Iterator<string> }[] = [];
  const visit = (name: string): void => {
    const next = mentions.get(name);
    if (!next || state.get(name) === 'done') return;
    if (state.has(name)) {
      const names = path.map((step) => step.name);
      cycles.push([...names.slice(names.indexOf(name)), name]);
      return;
    }
    state.set(name, 'open');
    path.push({ name, rest: next.values() });
  };
  for (const root of mentions.keys()) {
    visit(root);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const next = step.rest.next();
      if (next.done) {
        state.set(step.name, 'done');
        order.push(step.name);
        path.pop();
      } else visit(next.value);
    }
  }
  return { order, cycles };
}
