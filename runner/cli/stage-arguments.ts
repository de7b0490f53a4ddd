/** The options of `graftline stage NAME`, which come from the stage's definition. */
import { resolve } from 'node:path';
import { Mistakes, optionPlace } from '../errors.js';
import type { StageRequest } from '../execute/stage-job.js';
import { checkSettings, wantsText } from '../expand/settings.js';
import { faultInSource } from '../expand/sources.js';
import type { Value } from '../expand/values.js';
import { statOf } from '../files.js';
import { readTypedValue } from '../read/overrides.js';
import type { SettingSpec, StageDefinition } from '../stage.js';
import { suggestion } from '../words.js';

export interface StageCall extends Pick<StageRequest, 'inputs' | 'settings' | 'knownAs'> {
  readonly folder?: string;
  readonly cpus?: number;
  readonly gpus: number;
  readonly json: boolean;
}

const OWN_OPTIONS = ['o', 'output', 'cpus', 'gpus', 'json'];

/** Each option with all the words that follow it, so that `--text *.de` and `--text a --text b` both work. */
function groupOptions(words: readonly string[], known: readonly string[], mistakes: Mistakes): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  let values: string[] | undefined;
  for (const word of words) {
    const option = /^(?:--([A-Za-z][\w-]*)|-(o))(?:=(.*))?$/s.exec(word);
    if (!option) {
      if (values) values.push(word);
      else mistakes.add(undefined, `"${word}" belongs to no option; write --NAME VALUE`);
      continue;
    }
    const typed = (option[1] ?? option[2]).replaceAll('-', '_');
    const isNegated = !known.includes(typed) && typed.startsWith('no_');
    const name = isNegated ? typed.slice(3) : typed;
    if (!known.includes(name)) mistakes.add(undefined, `unknown option ${word}${suggestion(typed, known)}`);
    values = groups.get(name) ?? [];
    groups.set(name, values);
    if (isNegated || option[3] !== undefined) values.push(option[3] ?? 'false');
  }
  return groups;
}

function takesList(schema: Readonly<Record<string, unknown>>): boolean {
  return schema.type === 'array' || (Array.isArray(schema.anyOf) && schema.anyOf.some(takesList));
}

/** Not one within braces or brackets, as in the patterns `\d{1,3}` and `[.,]`. */
const COMMA = /\s*,(?![^[{]*[\]}])\s*/;

/** A list may be typed as `a,b`, `a b` or `[a, b]`. A bare switch is true. */
async function readSetting(
  name: string,
  spec: SettingSpec,
  words: readonly string[],
  mistakes: Mistakes,
): Promise<Value> {
  const place = optionPlace(`--${name}`);
  const isBracketed = words.length === 1 && /^\s*(\[.*\]|\{.*\})\s*$/s.test(words[0]);
  const items = takesList(spec) && !isBracketed ? words.flatMap((word) => word.split(COMMA)) : words;
  if (items.length === 1 || (items.length === 0 && spec.type === 'boolean'))
    return readTypedValue(items[0] ?? 'true', place, isBracketed && !wantsText(spec));
  if (items.length > 1 && takesList(spec))
    return { kind: 'list', items: await Promise.all(items.map((item) => readTypedValue(item, place, false))), place };
  mistakes.add(place, `give it one value${items.length > 1 ? `, not ${items.length}` : ''}`);
  return { kind: 'broken', place };
}

export async function readStageCall(definition: StageDefinition, words: readonly string[]): Promise<StageCall> {
  const mistakes = new Mistakes();
  const own = OWN_OPTIONS.filter((name) => !(name in definition.inputs || name in definition.settings));
  const groups = groupOptions(
    words,
    [...Object.keys(definition.inputs), ...Object.keys(definition.settings), ...own],
    mistakes,
  );
  const single = (name: string): string | undefined => {
    const values = own.includes(name) ? groups.get(name) : undefined;
    if (values && values.length !== 1)
      mistakes.add(optionPlace(name === 'o' ? '-o' : `--${name}`), 'give it one value');
    return values?.[0];
  };
  const count = (name: string, least: number): number | undefined => {
    const text = single(name);
    if (text !== undefined && !(/^\d+$/.test(text) && Number(text) >= least))
      mistakes.add(optionPlace(`--${name}`), `give it a whole number from ${least}`);
    return text === undefined ? undefined : Number(text);
  };

  const inputs: Record<string, string | string[]> = {};
  const knownAs: [string, string][] = [];
  for (const [name, spec] of Object.entries(definition.inputs)) {
    const typed = groups.get(name)?.flatMap((path) => (spec.list && !statOf(path) ? path.split(',') : [path]));
    if (!typed) continue;
    const place = optionPlace(`--${name}`);
    if (typed.length === 0 || (typed.length > 1 && !spec.list)) mistakes.add(place, 'give it one path');
    const paths = typed.map((path) => resolve(path));
    for (const [index, path] of paths.entries()) {
      const fault = faultInSource(path, statOf(path), spec.kind);
      if (fault) mistakes.add(place, fault);
      knownAs.push([path, typed[index]]);
    }
    inputs[name] = spec.list ? paths : paths[0];
  }
  const given = new Map<string, Value>();
  for (const [name, spec] of Object.entries(definition.settings)) {
    const typed = groups.get(name);
    if (typed) given.set(name, await readSetting(name, spec, typed, mistakes));
  }
  const settings = checkSettings(
    definition,
    { settings: given, inputs: Object.keys(inputs), replicates: [] },
    mistakes,
  );
  const call = {
    inputs,
    settings,
    knownAs,
    folder: single('o') ?? single('output'),
    cpus: count('cpus', 1),
    gpus: count('gpus', 0) ?? 0,
    json: groups.has('json'),
  };
  mistakes.throwIfAny();
  return call;
}
