/** The JSON Schema of a pipeline file, for editors. The reader itself checks more, and words its findings better. */
import { schemaOf, wantsText } from '../expand/settings.js';
import type { SettingSpec, StageDefinition } from '../stage.js';
import type { PIPELINE_KEYS } from './includes.js';
import type { PLAN_KEYS } from './plans.js';
import { ENVIRONMENT_NAME, type RESOURCE_KEYS, VARIABLE_NAME } from './stage.js';
import type { STAGE_KEYS } from './work.js';

type Schema = Readonly<Record<string, unknown>>;

/** Typed by the reader's own lists of keys, so that the two cannot drift apart. */
type Fields<Keys extends readonly string[]> = Record<Keys[number], Schema>;

const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
const text: Schema = { type: 'string' };
const scalar: Schema = { type: ['string', 'number', 'boolean', 'null'] };
const oneOrMore = (item: Schema): Schema => ({ anyOf: [item, { type: 'array', items: item }] });
const mapOf = (value: Schema): Schema => ({
  type: ['object', 'null'],
  properties: { '<<': {} },
  additionalProperties: value,
});
const about = (description: string, schema: Schema): Schema => ({ description, ...schema });

function record(properties: Record<string, Schema>): Schema {
  return { type: ['object', 'null'], properties: { ...properties, '<<': {} }, additionalProperties: false };
}

/** Wherever a value may stand, so may a reference, a `by` or null. */
function varying(schema: Schema): Schema {
  return { anyOf: [schema, ref('reference'), ref('choice'), { type: 'null' }] };
}

function settingSchema(spec: SettingSpec): Schema {
  const { description, default: standard, ...rules } = schemaOf(spec);
  const alone = rules.type === 'array' ? [(rules.items ?? scalar) as Schema] : [];
  const listed = rules.type === 'array' ? [{ type: 'array', items: varying(alone[0]) }] : [];
  const asText = wantsText(rules) && !rules.enum ? [scalar] : [];
  return {
    description,
    default: standard,
    anyOf: [...(varying(rules).anyOf as Schema[]), ...alone, ...listed, ...asText],
  };
}

function builtInRule({ name, inputs, settings }: StageDefinition): Schema {
  const inputSchemas = Object.entries(inputs).map(([key, { description }]) => [
    key,
    about(description, { allOf: [ref('input')] }),
  ]);
  const settingSchemas = Object.entries(settings).map(([key, spec]) => [key, settingSchema(spec)]);
  const properties = {
    inputs: varying(record(Object.fromEntries(inputSchemas))),
    with: varying(record(Object.fromEntries(settingSchemas))),
  };
  // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword
  return { if: { properties: { uses: { const: name } }, required: ['uses'] }, then: { properties } };
}

function stageSchema(definitions: readonly StageDefinition[]): Schema {
  const resources: Fields<typeof RESOURCE_KEYS> = {
    cpus: about('Cores.', varying({ type: 'integer', minimum: 1 })),
    gpus: about('GPUs, each given to one job at a time.', varying({ type: 'integer', minimum: 0 })),
    memory: about('Such as 4G.', varying(text)),
    time: about('The job is stopped after this long, such as 2h.', varying(text)),
  };
  const builtIns = definitions.map(({ name, description }) => ({ const: name, description }));
  const fields: Fields<typeof STAGE_KEYS> = {
    description: text,
    uses: about('A built-in stage, or a module of your own.', {
      anyOf: [...builtIns, { type: 'string', pattern: '^\\.{0,2}/|\\.[cm]?[jt]s$' }],
    }),
    run: about('A bash command. Inputs, settings and outputs are variables of the same names.', {
      type: ['string', 'boolean'],
    }),
    inputs: about('Files, folders, or $STAGE.OUTPUT.', varying(mapOf(ref('input')))),
    with: about('Settings.', varying({ type: 'object' })),
    outputs: about("A command's outputs: name, and file name. A folder ends in a slash.", {
      ...mapOf(scalar),
      propertyNames: { pattern: `${VARIABLE_NAME.source}|^<<$` },
    }),
    files: about('Code that the job needs: files, folders or patterns.', { allOf: [ref('input')] }),
    resources: about('What the job needs of the machine.', varying(record(resources))),
    env: about('Variables that are part of the key.', varying({ type: 'object' })),
    secrets: about(
      'Variables to pass through: unkeyed, never stored, and masked in logs.',
      oneOrMore({ type: 'string', pattern: ENVIRONMENT_NAME.source }),
    ),
    tools: about('Commands whose output is part of the key, such as "pip freeze".', oneOrMore(text)),
    untracked: about('Absolute paths that the job may reach although they are not in its key.', {
      allOf: [ref('input')],
    }),
  };
  return { ...record(fields), allOf: definitions.map(builtInRule) };
}

export function pipelineSchema(definitions: readonly StageDefinition[]): Schema {
  const plan: Fields<typeof PLAN_KEYS> = {
    description: text,
    goals: about('The stages to reach. Default: those that nothing reads.', oneOrMore(text)),
    vary: about(
      "Cross products. Each gives an axis a value, a list or '*'; an axis left out stays at its baseline.",
      oneOrMore(mapOf(oneOrMore(scalar))),
    ),
  };
  const fields: Fields<typeof PIPELINE_KEYS> = {
    description: text,
    include: about('Files whose params, axes and stages are brought in.', oneOrMore(text)),
    params: about('Defaults, which --set overrides.', mapOf({})),
    axes: about(
      'The choices under study. The first value of each is the baseline.',
      mapOf({ anyOf: [oneOrMore(scalar), { type: 'object' }] }),
    ),
    replicates: about('The axes that tables average over.', oneOrMore(text)),
    stages: mapOf(stageSchema(definitions)),
    plans: about('Named slices of the grid.', mapOf(record(plan))),
  };
  const choice = record({
    by: about('An axis.', text),
    cases: about('A value for each of its labels.', { type: 'object' }),
    else: {},
  });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Graftline pipeline',
    ...record(fields),
    patternProperties: { '^x-': {} },
    definitions: {
      reference: { type: 'string', pattern: '\\$' },
      choice: { ...choice, type: 'object', required: ['by'] },
      input: { anyOf: [scalar, ref('choice'), { type: 'array', items: ref('input') }] },
    },
  };
}
