import { canonicalJson } from '../digest.js';
import { type Job, type SingleInput, singlesOf } from '../expand/job.js';
import type { Json } from '../stage.js';
import { pathIn } from '../store/content.js';
import { definitionOf } from '../table/columns.js';
import type { Setup } from './settings.js';

export const textOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** `sourceName` names one of the user's files. */
export function setupOf({ stage, settings, env, inputs }: Job, sourceName: (path: string) => string): Setup {
  const nameOf = (input: SingleInput): string =>
    input.kind === 'source' ? sourceName(input.path) : pathIn(`${input.job.stage.name}.${input.output}`, input);
  const specs = definitionOf(stage)?.settings;
  const values = [
    ...Object.entries({ ...settings, ...env }).map(([name, value]) => [name, textOf(value)]),
    ...[...inputs].map(([name, input]) => [`input ${name}`, [...new Set(singlesOf(input).map(nameOf))].join(', ')]),
  ];
  return {
    stage: stage.name,
    values: Object.fromEntries(values),
    defaults: Object.keys(settings).filter(
      (name) => canonicalJson(settings[name]) === canonicalJson(specs?.[name]?.default),
    ),
  };
}
