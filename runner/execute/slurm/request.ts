/** What a job asks of Slurm: its resources and the site's options, as arguments of `sbatch`. */
import type { Place } from '../../errors.js';
import type { Job } from '../../expand/job.js';
import type { Site } from '../../read/site.js';
import { type Amount, overridesFor, type SlurmOptions } from '../../read/site-slurm.js';
import type { Allocation } from '../workspace.js';

/** For a stage that can use many cores, when nothing says how many. */
const PARALLEL_CPUS = 4;
/** Slurm's signal may come up to this many seconds early. */
const EARLINESS = 60;
/** A limit under this gets room for the early signal and for saving. A longer one may be the most that is allowed. */
const SHORT_LIMIT = 600;

/** Where a limit is set, or is to be set, and how that line reads. */
export interface Line {
  readonly place?: Place;
  readonly advice: string;
}

export interface Request extends Allocation {
  /** Seconds after which the job stops itself, where Slurm's limit is longer. */
  readonly time?: number;
  readonly arguments: readonly string[];
  readonly lines: Readonly<Record<'memory' | 'time', Line>>;
}

/** All that a request takes from a job. `doctor` has none. */
export interface Needs extends Pick<Job, 'resources'> {
  readonly stage?: Job['stage'];
}

function placeInPipeline(stage: Job['stage'] | undefined, name: string): Place | undefined {
  const section = stage?.sections.resources;
  return (section?.kind === 'map' && section.fields.get(name)?.place) || section?.place || stage?.place;
}

export function requestFor(
  { slurm, grace }: Site,
  { resources, stage }: Needs,
  overrides: readonly SlurmOptions[] = stage ? overridesFor(slurm, stage) : [],
): Request {
  const layers = [slurm.defaults, ...overrides];
  const option = (name: 'partition' | 'account' | 'gpuType' | 'prelude'): string | undefined =>
    layers.findLast((layer) => layer[name] !== undefined)?.[name];
  const raw = layers.flatMap(({ sbatch }) => sbatch);
  const rawFor = (pattern: RegExp) => raw.findLast(({ text }) => pattern.test(text));
  const overridden = (name: 'cpus' | 'memory' | 'time'): Amount | undefined =>
    overrides.findLast((layer) => layer[name])?.[name];

  const limit = (name: 'memory' | 'time', pattern: RegExp): { value?: number; line: Line } => {
    const argument = rawFor(pattern);
    if (argument) return { line: { place: argument.place, advice: `raise ${argument.text}` } };
    const amount = overridden(name) ?? (resources[name] === undefined ? slurm.defaults[name] : undefined);
    if (amount) return { value: amount.value, line: { place: amount.place, advice: `raise "${name}"` } };
    const advice = resources[name] === undefined ? `add "resources: {${name}: ...}"` : `raise "${name}"`;
    return { value: resources[name], line: { place: placeInPipeline(stage, name), advice } };
  };
  const memory = limit('memory', /^--mem(-per-[cg]pu)?=/);
  const time = limit('time', /^--time=/);
  const isShort = time.value !== undefined && time.value < SHORT_LIMIT;
  const isParallel = stage && stage.work.kind !== 'command' && stage.work.definition.parallel;
  const cpus =
    overridden('cpus')?.value ?? resources.cpus ?? (isParallel ? (slurm.defaults.cpus?.value ?? PARALLEL_CPUS) : 1);
  const { gpus = 0 } = resources;
  const gres = ['gpu', option('gpuType'), gpus].filter(Boolean).join(':');
  const valued = {
    nodes: 1,
    ntasks: 1,
    'cpus-per-task': cpus,
    partition: option('partition'),
    account: option('account'),
    mem: memory.value && `${Math.ceil(memory.value / 2 ** 20)}M`,
    time: time.value && Math.ceil((time.value + (isShort ? grace + EARLINESS : 0)) / 60),
    gres: gpus > 0 && !rawFor(/^--(gpus(-per-\w+)?=|gres=.*gpu)/) && gres,
    // USR1 is taken, by Node and by NCCL.
    signal: `B:USR2@${Math.min(Math.ceil(grace), 65_535)}`,
  };
  const own = Object.entries(valued).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  // A second --gres would replace the first.
  const others = valued.gres && rawFor(/^--gres=/);
  return {
    cpus,
    gpus,
    prelude: option('prelude'),
    time: isShort ? time.value : undefined,
    // The run owns retries, so Slurm is not to requeue. The site's arguments come later, and so win.
    arguments: [...own, '--no-requeue', ...raw.map(({ text }) => text), ...(others ? [`${others.text},${gres}`] : [])],
    lines: { memory: memory.line, time: time.line },
  };
}

/** The clusters that a submission may go to, until `sbatch` has said which. */
export function clustersOf(request: Request): string | undefined {
  const named = request.arguments.findLast((word) => /^--clusters?=/.test(word))?.split('=')[1];
  return named ?? process.env.SBATCH_CLUSTERS ?? process.env.SLURM_CLUSTERS;
}
