/** Makes the order that goes with a submission, and checks on the node that the job is still what its key says. */
import { hostname } from 'node:os';
import { messageOf } from '../../errors.js';
import { Tools, type ToolUser } from '../../key/tools.js';
import { DEFAULT_SITE, type Site, withPrelude } from '../../read/site.js';
import type { StageDefinition } from '../../stage.js';
import { entryOf, hashFile, type Scan, walk } from '../../store/hasher.js';
import { isLinked } from '../supplies.js';
import type { Workspace } from '../workspace.js';
import type { Order } from './exchange.js';
import { listingOf, stampOf } from './files.js';
import type { Request } from './request.js';

const versionsOf = ({ version, shared }: StageDefinition): string => JSON.stringify([version, shared]);

export function orderFor(workspace: Workspace, site: Site, { cpus, gpus, time, prelude }: Request): Order {
  const { job, keyed } = workspace;
  const { work, place, secrets } = job.stage;
  const isCommand = work.kind === 'command';
  const user: ToolUser = {
    stage: { place, secrets, work: isCommand ? { kind: 'command', script: work.script } : { kind: work.kind } },
    env: job.env,
    settings: job.settings,
    tools: job.tools,
    programs: job.programs,
  };
  const given = (['wrapper', 'command', 'request', 'module', 'inputs', 'files'] as const).map((name) =>
    workspace.path(name),
  );
  return {
    format: 1,
    job: user,
    site: { file: site.file, prelude: withPrelude(site, prelude).prelude, grace: site.grace },
    parts: { programs: keyed.parts.programs, tools: keyed.parts.tools },
    builtIn:
      work.kind === 'built-in' ? { name: work.definition.name, versions: versionsOf(work.definition) } : undefined,
    given: listingOf(given),
    sources: keyed.inputs
      .filter(isLinked)
      .flatMap(({ from, shown }) =>
        from.kind === 'source' ? { path: from.path, shown, stamp: stampOf(from.path) } : [],
      ),
    outputs: Object.values(workspace.outputs),
    cpus,
    gpus,
    time,
    mostRestarts: site.slurm.resubmit,
  };
}

/** Without the database, which a node never opens. */
async function scanProgram(program: string): Promise<Scan> {
  const [{ stats }] = walk(program);
  return { content: [entryOf('', stats, await hashFile(program, Number(stats.size)))], stamp: '' };
}

/** A job may wait for days, and a node or its prelude may have other programs than the machine that keyed it. */
export async function faultInTools({ job, site, parts, builtIn }: Order, folder: string): Promise<string | undefined> {
  if (builtIn) {
    const { builtInStages } = await import('../../../stages/index.js');
    const definition = builtInStages.find(({ name }) => name === builtIn.name);
    if (!definition || versionsOf(definition) !== builtIn.versions)
      return `Graftline's ${builtIn.name} changed after the job was submitted`;
  }
  const tools = new Tools({ ...DEFAULT_SITE, ...site }, { scan: scanProgram }, folder);
  try {
    const found = { programs: await tools.programs(job), tools: await tools.probes(job) };
    for (const part of ['programs', 'tools'] as const) {
      const name = Object.keys({ ...parts[part], ...found[part] }).find((at) => parts[part][at] !== found[part][at]);
      if (name === undefined) continue;
      const what = part === 'programs' ? `the program "${name}"` : `the output of "${name}"`;
      return `on ${hostname()}, ${what} is not as its key has it: it changed since the job was submitted, or the node or its prelude gives another`;
    }
    return undefined;
  } catch (error) {
    return `on ${hostname()}, ${messageOf(error)}`;
  }
}
