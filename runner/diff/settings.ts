/** How the jobs behind one variant were set up differently from those behind another. */
import { groupBy } from '../groups.js';

/** What the pipeline says of a job, as text. */
export interface Setup {
  readonly stage: string;
  /** Settings and variables by name, and inputs as `input NAME`. */
  readonly values: Readonly<Record<string, string>>;
  /** The settings that stand at their defaults. */
  readonly defaults: readonly string[];
}

/** A side is null where it lacks the setting. With no `name`, it is the whole stage that one side lacks. */
export interface SettingChange {
  readonly stage: string;
  readonly name?: string;
  readonly a: string | null;
  readonly b: string | null;
}

/** A stage may have several jobs behind one variant, as with replicates or pins. */
function valueIn(setups: readonly Setup[], name: string): string | null {
  const values = new Set(setups.flatMap(({ values }) => (Object.hasOwn(values, name) ? values[name] : [])));
  return values.size === 0 ? null : [...values].sort().join(', ');
}

/** `stages` gives the order. */
export function settingChanges(a: readonly Setup[], b: readonly Setup[], stages: readonly string[]): SettingChange[] {
  const sides = [a, b].map((setups) => groupBy(setups, ({ stage }) => stage));
  return stages.flatMap((stage) => {
    const [first, second] = sides.map((side) => side.get(stage) ?? []);
    const isShared = first.length > 0 === second.length > 0;
    // Of a stage that only one side runs, it is enough to see what was chosen.
    const names = [...first, ...second].flatMap(({ values, defaults }) =>
      Object.keys(values).filter((name) => isShared || !(defaults.includes(name) || name.startsWith('input '))),
    );
    const changes = [...new Set(names)]
      .map((name) => ({ stage, name, a: valueIn(first, name), b: valueIn(second, name) }))
      .filter((change) => change.a !== change.b);
    const [inA, inB] = [first, second].map(({ length }) => (length > 0 ? 'runs' : null));
    return isShared ? changes : [{ stage, a: inA, b: inB }, ...changes];
  });
}

/** A row for each stage that only one side runs, and for each other setting that differs. */
export function changeRows(changes: readonly SettingChange[]): [string, string, string][] {
  return [...groupBy(changes, ({ stage }) => stage)].flatMap(([stage, own]): [string, string, string][] => {
    if (own[0].name !== undefined) return own.map(({ name, a, b }) => [`${stage}: ${name}`, a ?? '-', b ?? '-']);
    const chosen = own.slice(1).map(({ name, a, b }) => `${name}=${a ?? b}`);
    const words = chosen.length > 0 ? `runs with ${chosen.join('; ')}` : 'runs';
    return [own[0].a ? [stage, words, '-'] : [stage, '-', words]];
  });
}
