/** What a stage does and gives: `run` with `outputs`, or `uses`. Read first, since references name outputs. */
import { posix } from 'node:path';
import { type Mistakes, messageOf } from '../errors.js';
import { isWithin } from '../files.js';
import type { OutputSpec, Outputs } from '../stage.js';
import { suggestion } from '../words.js';
import { VARYING_SECTIONS, type Work } from './model.js';
import type { Paths } from './paths.js';
import { entriesOf, fieldsOf, isEmpty, type MapEntry, type Node, type ScalarNode, scalarOf } from './tree.js';

export const STAGE_KEYS = ['description', 'uses', 'run', 'outputs', 'secrets', ...VARYING_SECTIONS] as const;

/** The names that the runner itself uses beside a job's outputs. */
export const RESERVED_FILES = { log: 'job.log', manifest: 'job.json', failure: 'failed.log' } as const;

export interface DeclaredStage {
  readonly key: ScalarNode;
  readonly fields: Partial<Record<(typeof STAGE_KEYS)[number], Node>>;
  /** Absent after a mistake. */
  readonly work?: Work;
  readonly outputs?: Outputs;
}

function faultInOutput(name: string, path: string, others: Outputs): string | undefined {
  if (name === 'metrics') return 'an output cannot be called "metrics": write metrics to $GRAFTLINE_METRICS';
  if (path === '.' || path === '' || posix.isAbsolute(path) || isWithin(path, '..') || path.includes('\0')) {
    return `the output "${name}" needs a name within the job's own folder, such as ${name}.txt`;
  }
  if (path.includes('$')) return `the output "${name}" needs a fixed name: each variant has a folder of its own`;
  const reserved = Object.values(RESERVED_FILES).find((file) => isWithin(path, file));
  if (reserved) return `the name ${reserved} is taken by the runner; choose another`;
  const clash = Object.entries(others).find(
    ([, { fileName = '' }]) => isWithin(path, fileName) || isWithin(fileName, path),
  );
  return clash && `the outputs "${clash[0]}" and "${name}" overlap`;
}

function readOutputs(node: Node | undefined, mistakes: Mistakes): Outputs {
  const outputs: Record<string, OutputSpec> = {};
  for (const { key, value } of entriesOf(node, '"outputs"', mistakes)) {
    const text = isEmpty(value) ? key.text : (scalarOf(value, `the output "${key.text}"`, mistakes)?.text ?? key.text);
    const fileName = posix.normalize(text).replace(/\/$/, '');
    const fault = faultInOutput(key.text, fileName, outputs);
    if (fault) mistakes.add(value.place, fault);
    outputs[key.text] = { description: '', kind: text.endsWith('/') ? 'folder' : 'any', fileName };
  }
  return outputs;
}

/** Many stages of a pipeline may use one module, which is bundled once. */
export type ModuleCache = Map<string, Promise<Work>>;

async function readUses(
  { text, place }: ScalarNode,
  paths: Paths,
  modules: ModuleCache,
  mistakes: Mistakes,
): Promise<Work | undefined> {
  if (/^(\.{0,2}|~)\/|\.[cm]?[jt]s$/.test(text)) {
    const path = paths.resolve(text, place);
    if (!modules.has(path)) modules.set(path, (await import('./module.js')).loadModule(path));
    return modules.get(path)?.catch((error) => void mistakes.add(place, `cannot use ${text}: ${messageOf(error)}`));
  }
  const { builtInStages } = await import('../../stages/index.js');
  const definition = builtInStages.find(({ name }) => name === text);
  if (definition) return { kind: 'built-in', definition };
  const names = builtInStages.map(({ name }) => name);
  mistakes.add(place, `there is no built-in stage "${text}"${suggestion(text, names)}`);
  return undefined;
}

export async function declareStage(
  { key, value }: MapEntry,
  paths: Paths,
  modules: ModuleCache,
  mistakes: Mistakes,
): Promise<DeclaredStage> {
  const fields = fieldsOf(value, `the stage "${key.text}"`, STAGE_KEYS, mistakes);
  if (isEmpty(fields.uses) === isEmpty(fields.run)) {
    const fault = isEmpty(fields.run) ? 'needs either "uses" or "run"' : 'has both "uses" and "run"; keep one';
    mistakes.add(key.place, `the stage "${key.text}" ${fault}`);
    return { key, fields };
  }
  if (!isEmpty(fields.run)) {
    const run = scalarOf(fields.run, '"run"', mistakes);
    const work = run && ({ kind: 'command', script: run.text, place: run.place } as const);
    return { key, fields, work, outputs: readOutputs(fields.outputs, mistakes) };
  }
  const uses = fields.uses && scalarOf(fields.uses, '"uses"', mistakes);
  const work = uses && (await readUses(uses, paths, modules, mistakes));
  if (fields.outputs) mistakes.add(fields.outputs.place, '"outputs" goes with "run": this stage names its own');
  return { key, fields, work, outputs: work && work.kind !== 'command' ? work.definition.outputs : undefined };
}
