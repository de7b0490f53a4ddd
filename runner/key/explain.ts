/** Says in plain words how a job's key differs from that of an earlier result. */
import { canonicalJson } from '../digest.js';
import type { Json } from '../stage.js';
import type { Result } from '../store/results.js';
import type { Keyed } from './keyer.js';

export interface Change {
  readonly words: string;
  /** An edit of code, which a person may vouch for. Changed data and settings are never that. */
  readonly isCode: boolean;
}

type Values = Readonly<Record<string, Json>>;

function differences(before: Values, after: Values): string[] {
  const names = new Set([...Object.keys(after), ...Object.keys(before)]);
  return [...names].filter((name) => canonicalJson(before[name]) !== canonicalJson(after[name]));
}

function brief(value: Json | undefined): string {
  if (value === undefined) return 'unset';
  const text = typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

const transition = (name: string, before: Values, after: Values): string =>
  `${name} ${brief(before[name])} -> ${brief(after[name])}`;

function fate(name: string, before: Values, after: Values): string {
  if (before[name] === undefined) return 'was added';
  return after[name] === undefined ? 'was removed' : 'changed';
}

function codeChange(name: string, before: Values, after: Values): string {
  if (name === 'command' || name === 'module') return `the ${name} ${fate(name, before, after)}`;
  return name.startsWith('import ') ? `${name.slice(7)} ${fate(name, before, after)}` : transition(name, before, after);
}

/** `sources` says where each input comes from now. Inputs that wait for a parent are passed over. */
export function changesSince(earlier: Result, now: Keyed, sources: Readonly<Record<string, string>>): Change[] {
  const changes: Change[] = [];
  type Section = Exclude<keyof Keyed['parts'], 'format' | 'gpus'>;
  const compare = (
    section: Section,
    isCode: boolean,
    word: (name: string, before: Values, after: Values) => string | undefined,
  ): void => {
    const [before, after] = [earlier.parts[section], now.parts[section]];
    for (const name of differences(before, after)) {
      const words = word(name, before, after);
      // Another stage altogether is no edit of this one.
      if (words) changes.push({ words, isCode: isCode && !(section === 'code' && name === 'stage') });
    }
  };
  compare('settings', false, transition);
  compare('inputs', false, (name, before, after) => {
    if (now.key === undefined && after[name] === undefined) return undefined;
    if (before[name] === undefined || sources[name] === undefined)
      return `the input ${name} ${fate(name, before, after)}`;
    return earlier.sources[name] === sources[name]
      ? `${sources[name]} changed`
      : `the input ${name} changed (${earlier.sources[name]} -> ${sources[name]})`;
  });
  compare('code', true, codeChange);
  compare('files', true, (name, before, after) => `${name} ${fate(name, before, after)}`);
  compare('programs', true, (name, before, after) => `the program ${name} ${fate(name, before, after)}`);
  compare('tools', true, (name, before, after) => `the output of "${name}" ${fate(name, before, after)}`);
  compare('env', false, transition);
  compare('outputs', false, (name, before, after) => `the output ${transition(name, before, after)}`);
  if (earlier.parts.gpus !== now.parts.gpus)
    changes.push({ words: `gpus ${earlier.parts.gpus} -> ${now.parts.gpus}`, isCode: false });
  return changes;
}
