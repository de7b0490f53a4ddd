/** graftline.site.yaml: what belongs to the machine, and so to no key. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Mistakes } from '../errors.js';
import { parseDuration, parseSize } from '../units.js';
import { suggestion } from '../words.js';
import { readDocument } from './document.js';
import { fieldsOf, isEmpty, type Node, scalarOf, scalarsOf } from './tree.js';

export const SITE_FILE = 'graftline.site.yaml';
export const EXECUTORS = ['local'] as const;

export interface Site {
  readonly file?: string;
  /** Bash that runs before every job and probe, such as `conda activate mt`. */
  readonly prelude: string;
  /** Seconds that an interrupted job has to save before it is killed. */
  readonly grace: number;
  /** What is left out is found by looking at the machine. */
  readonly capacity: { readonly cpus?: number; readonly memory?: number; readonly gpus?: readonly string[] };
}

export const DEFAULT_SITE: Site = { prelude: '', grace: 30, capacity: {} };

export interface Quantity {
  readonly parse: (text: string) => number | undefined;
  readonly expected: string;
}

const wholeNumber = (least: number): Quantity => ({
  parse: (text) => (/^\d{1,6}$/.test(text) && Number(text) >= least ? Number(text) : undefined),
  expected: `a whole number from ${least}`,
});

export const QUANTITIES = {
  cpus: wholeNumber(1),
  gpus: wholeNumber(0),
  memory: { parse: parseSize, expected: 'a size such as 512M or 4G' },
  time: { parse: parseDuration, expected: 'a time such as 90s, 30m or 2h' },
} as const satisfies Record<string, Quantity>;

export function faultInExecutor(name: string): string | undefined {
  return EXECUTORS.some((known) => known === name)
    ? undefined
    : `unknown executor "${name}"${suggestion(name, EXECUTORS)}`;
}

function findSiteFile(pipelineFile: string | undefined): string | undefined {
  if (process.env.GRAFTLINE_SITE) return resolve(process.env.GRAFTLINE_SITE);
  const folders = pipelineFile ? [dirname(pipelineFile), process.cwd()] : [process.cwd()];
  return folders.map((folder) => join(folder, SITE_FILE)).find((file) => existsSync(file));
}

export async function readSite(pipelineFile: string | undefined, mistakes: Mistakes): Promise<Site> {
  const file = findSiteFile(pipelineFile);
  if (!file) return DEFAULT_SITE;
  const quantity = (node: Node | undefined, name: string, { parse, expected }: Quantity): number | undefined => {
    if (isEmpty(node)) return undefined;
    const value = node.kind === 'scalar' ? parse(node.text) : undefined;
    if (value === undefined) mistakes.add(node.place, `"${name}" must be ${expected}`);
    return value;
  };
  const devices = (node: Node | undefined): string[] | undefined => {
    if (node?.kind === 'list') return [...new Set(scalarsOf(node, '"gpus"', mistakes).map(({ text }) => text))];
    const length = quantity(node, 'gpus', QUANTITIES.gpus);
    return length === undefined ? undefined : Array.from({ length }, (_, index) => String(index));
  };
  const keys = ['prelude', 'executor', 'capacity', 'grace'] as const;
  const fields = fieldsOf(await readDocument(file), 'the site file', keys, mistakes);
  const executor = fields.executor && scalarOf(fields.executor, '"executor"', mistakes);
  const fault = executor && faultInExecutor(executor.text);
  if (fault) mistakes.add(executor.place, fault);
  const capacity = fieldsOf(fields.capacity, '"capacity"', ['cpus', 'gpus', 'memory'], mistakes);
  const prelude = scalarsOf(fields.prelude, '"prelude"', mistakes).map(({ text }) => text);
  return {
    file,
    prelude: prelude.join('\n'),
    grace: quantity(fields.grace, 'grace', QUANTITIES.time) ?? DEFAULT_SITE.grace,
    capacity: {
      cpus: quantity(capacity.cpus, 'cpus', QUANTITIES.cpus),
      memory: quantity(capacity.memory, 'memory', QUANTITIES.memory),
      gpus: devices(capacity.gpus),
    },
  };
}
