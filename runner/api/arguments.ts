/** The library's options as the command line's, so that both are read, checked and refused by the same code. */
import type { Json } from '../stage.js';
import type { ProjectOptions } from './open.js';
import type { StatusOptions } from './options.js';

export function assignments(values: Readonly<Record<string, Json | undefined>>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
}

export function projectOptions(options: StatusOptions): ProjectOptions {
  const { plans, only = {}, set = {}, force, artifacts, onWarning } = options;
  // An empty list must not come to mean every value.
  const clauses = Object.entries(only).flatMap(([axis, labels]) => {
    const list = [labels].flat();
    return list.length === 0 ? [axis] : list.flatMap((label) => assignments({ [axis]: label }));
  });
  return { plan: plans, only: clauses, set: assignments(set), force, artifacts, warn: onWarning };
}
