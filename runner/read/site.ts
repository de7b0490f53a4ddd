/** graftline.site.yaml: what belongs to the machine, and so to no key. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Mistakes, UsageError } from '../errors.js';
import { suggestion } from '../words.js';
import { readDocument } from './document.js';
import { QUANTITIES, quantityOf } from './quantities.js';
import { readSlurmSite, type SlurmSite } from './site-slurm.js';
import { fieldsOf, type Node, scalarOf, scalarsOf } from './tree.js';

export const SITE_FILE = 'graftline.site.yaml';
export const EXECUTORS = ['local', 'slurm'] as const;
export type ExecutorName = (typeof EXECUTORS)[number];

export interface Site {
  readonly file?: string;
  /** Bash that runs before every job and probe, such as `conda activate mt`. */
  readonly prelude: string;
  /** Seconds that an interrupted job has to save before it is killed. */
  readonly grace: number;
  /** What is left out is found by looking at the machine. */
  readonly capacity: { readonly cpus?: number; readonly memory?: number; readonly gpus?: readonly string[] };
  readonly executor: ExecutorName;
  readonly slurm: SlurmSite;
}

export const DEFAULT_SITE: Site = {
  prelude: '',
  grace: 30,
  capacity: {},
  executor: 'local',
  slurm: readSlurmSite(undefined, new Mistakes()),
};

/** The site as a job on a cluster has it, where a node's own prelude comes first. */
export function withPrelude(site: Site, first: string | undefined): Site {
  return first ? { ...site, prelude: `${first}\n${site.prelude}` } : site;
}

function faultInExecutor(name: string): string | undefined {
  return EXECUTORS.some((known) => known === name)
    ? undefined
    : `unknown executor "${name}"${suggestion(name, EXECUTORS)}`;
}

/** The executor that `--executor` names, or else the site's. */
export function chooseExecutor(site: Site, option: string | undefined): ExecutorName {
  const fault = option !== undefined && faultInExecutor(option);
  if (fault) throw new UsageError(fault);
  return (option as ExecutorName | undefined) ?? site.executor;
}

function findSiteFile(pipelineFile: string | undefined): string | undefined {
  if (process.env.GRAFTLINE_SITE) return resolve(process.env.GRAFTLINE_SITE);
  const folders = pipelineFile ? [dirname(pipelineFile), process.cwd()] : [process.cwd()];
  return folders.map((folder) => join(folder, SITE_FILE)).find((file) => existsSync(file));
}

export async function readSite(pipelineFile: string | undefined, mistakes: Mistakes): Promise<Site> {
  const file = findSiteFile(pipelineFile);
  if (!file) return DEFAULT_SITE;
  const devices = (node: Node | undefined): string[] | undefined => {
    if (node?.kind === 'list') return [...new Set(scalarsOf(node, '"gpus"', mistakes).map(({ text }) => text))];
    const length = quantityOf(node, 'gpus', QUANTITIES.gpus, mistakes);
    return length === undefined ? undefined : Array.from({ length }, (_, index) => String(index));
  };
  const keys = ['prelude', 'executor', 'capacity', 'grace', 'slurm'] as const;
  const fields = fieldsOf(await readDocument(file), 'the site file', keys, mistakes);
  const executor = fields.executor && scalarOf(fields.executor, '"executor"', mistakes);
  const fault = executor && faultInExecutor(executor.text);
  if (fault) mistakes.add(executor.place, fault);
  const capacity = fieldsOf(fields.capacity, '"capacity"', ['cpus', 'gpus', 'memory'], mistakes);
  const prelude = scalarsOf(fields.prelude, '"prelude"', mistakes).map(({ text }) => text);
  return {
    file,
    prelude: prelude.join('\n'),
    grace: quantityOf(fields.grace, 'grace', QUANTITIES.time, mistakes) ?? DEFAULT_SITE.grace,
    capacity: {
      cpus: quantityOf(capacity.cpus, 'cpus', QUANTITIES.cpus, mistakes),
      memory: quantityOf(capacity.memory, 'memory', QUANTITIES.memory, mistakes),
      gpus: devices(capacity.gpus),
    },
    executor: EXECUTORS.find((name) => name === executor?.text) ?? DEFAULT_SITE.executor,
    slurm: readSlurmSite(fields.slurm, mistakes),
  };
}
