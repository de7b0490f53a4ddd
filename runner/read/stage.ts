/** One entry of `stages:`, with the checks that hold whatever the axes are. */
import type { Mistakes } from '../errors.js';
import type { Inputs } from '../stage.js';
import { suggestion } from '../words.js';
import { type ExpressionReader, isChoice } from './expressions.js';
import { type Expression, type Section, type Stage, VARYING_SECTIONS, type Work } from './model.js';
import { entriesOf, fieldOf, isEmpty, type Node, type ScalarNode, scalarsOf } from './tree.js';
import type { DeclaredStage } from './work.js';

export const RESOURCE_KEYS = ['cpus', 'gpus', 'memory', 'time'] as const;
export const VARIABLE_NAME = /^[a-z][a-z0-9_]*$/;
export const ENVIRONMENT_NAME = /^[A-Za-z_][A-Za-z0-9_]*$/;

/** The keys of a section, through any `by` that stands for the whole of it. */
function keysOf(node: Node | undefined, section: string, mistakes: Mistakes): ScalarNode[] {
  if (node?.kind === 'scalar' && node.text.startsWith('$')) return [];
  if (!isChoice(node)) return entriesOf(node, `"${section}"`, mistakes).map(({ key }) => key);
  const cases = entriesOf(fieldOf(node, 'cases'), '"cases"', mistakes).map(({ value }) => value);
  return [...cases, fieldOf(node, 'else')].flatMap((branch) => keysOf(branch, section, mistakes));
}

/** Why a key cannot stand in that section of a stage, if it cannot. */
export function faultInKey(name: string, section: Section | 'outputs' | 'secrets', work: Work): string | undefined {
  const unknown = (what: string, known: readonly string[]): string | undefined =>
    known.includes(name) ? undefined : `${what} "${name}"${suggestion(name, known, known.length)}`;
  if (section === 'resources') return unknown('unknown resource', RESOURCE_KEYS);
  if (section === 'env' || section === 'secrets') {
    if (/^(GRAFTLINE_.*|CUDA_VISIBLE_DEVICES)$/.test(name)) return `the variable ${name} is the runner's to set`;
    return ENVIRONMENT_NAME.test(name) ? undefined : `"${name}" cannot be the name of an environment variable`;
  }
  if (work.kind === 'command') {
    if (VARIABLE_NAME.test(name)) return undefined;
    const better = name.toLowerCase().replace(/[^a-z0-9_]/g, '_');
    const hint = VARIABLE_NAME.test(better) ? `; did you mean "${better}"?` : '';
    return `"${name}" becomes a variable, so it must match [a-z][a-z0-9_]*${hint}`;
  }
  const { definition } = work;
  if (section === 'inputs') return unknown(`${definition.name} has no input`, Object.keys(definition.inputs));
  if (Object.hasOwn(definition.inputs, name)) return `"${name}" is an input of ${definition.name}; move it to "inputs"`;
  return unknown(`${definition.name} has no setting`, Object.keys(definition.settings));
}

function checkNames({ fields }: DeclaredStage, work: Work, secrets: ScalarNode[], mistakes: Mistakes): void {
  const variables = new Map<string, string>();
  for (const section of ['inputs', 'with', 'outputs', 'env', 'secrets', 'resources'] as const) {
    if (!fields[section] || (section === 'outputs' && work.kind !== 'command')) continue;
    for (const { text, place } of section === 'secrets' ? secrets : keysOf(fields[section], section, mistakes)) {
      const fault = faultInKey(text, section, work);
      if (fault) mistakes.add(place, fault);
      if (section === 'resources' || work.kind !== 'command') continue;
      const other = variables.get(text) ?? section;
      if (other !== section) mistakes.add(place, `"${text}" is in "${other}" too; each variable needs its own name`);
      variables.set(text, section);
    }
  }
}

/** Marks the references that stand for an input whose gathers take in the replicates. */
function markReplicated(expression: Expression, inputs: Inputs, input?: string): Expression {
  const within = (inner: Expression, name = input): Expression => markReplicated(inner, inputs, name);
  if (expression.kind === 'output') {
    return input && inputs[input]?.withReplicates ? { ...expression, withReplicates: true } : expression;
  }
  if (expression.kind === 'map') {
    return {
      ...expression,
      fields: new Map([...expression.fields].map(([name, field]) => [name, within(field, name)])),
    };
  }
  if (expression.kind !== 'by') return expression;
  const cases = new Map([...expression.cases].map(([label, branch]) => [label, within(branch)]));
  return { ...expression, cases, otherwise: expression.otherwise && within(expression.otherwise) };
}

export function readStage(declared: DeclaredStage, reader: ExpressionReader): Stage | undefined {
  const { key, fields, work, outputs } = declared;
  const { mistakes } = reader;
  const sections: Partial<Record<Section, Expression>> = {};
  for (const section of VARYING_SECTIONS) {
    const node = fields[section];
    if (isEmpty(node)) continue;
    // Like `run`, a probe is shell text, in which `$` is the shell's.
    const probes = section === 'tools' && scalarsOf(node, '"tools"', mistakes);
    sections[section] = probes ? { kind: 'list', items: probes, place: node.place } : reader.read(node);
  }
  if (!work || !outputs) return undefined;
  if (work.kind !== 'command' && sections.inputs)
    sections.inputs = markReplicated(sections.inputs, work.definition.inputs);
  const secrets = scalarsOf(fields.secrets, '"secrets"', mistakes);
  checkNames(declared, work, secrets, mistakes);
  if (work.kind === 'built-in' && sections.files) {
    mistakes.add(sections.files.place, 'a built-in stage reads only its inputs, so it takes no "files"');
  }
  const reference = work.kind === 'command' && /\$\(?((?:params|axes)\.[\w.-]*\w)/.exec(work.script);
  if (reference) {
    const advice = `add "with: {name: $${reference[1]}}" and write "$name"`;
    mistakes.warn(work.place, `nothing is substituted into "run"; ${advice}`);
  }
  return { name: key.text, place: key.place, work, outputs, sections, secrets: secrets.map(({ text }) => text) };
}
