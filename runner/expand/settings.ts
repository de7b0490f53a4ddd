/** A stage's settings: text for a command, checked values for a stage with a definition. */
import { createRequire } from 'node:module';
import type { Ajv, ErrorObject } from 'ajv';
import { type Mistakes, messageOf, type Place } from '../errors.js';
import type { Json, SettingSpec, StageDefinition } from '../stage.js';
import { closest } from '../words.js';
import { isNull, type Value } from './values.js';

type Schema = Readonly<Record<string, unknown>>;

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

/** A value as a command sees it: as it was typed, and a list or a map as JSON. */
export function textOf(value: Value, isNested = false): string {
  if (value.kind === 'list') return `[${value.items.map((item) => textOf(item, true)).join(',')}]`;
  if (value.kind === 'map') {
    const names = [...value.fields.keys()].sort();
    return `{${names.map((name) => `${JSON.stringify(name)}:${textOf(value.fields.get(name) as Value, true)}`).join(',')}}`;
  }
  if (value.kind !== 'scalar') return '';
  const keepsSpelling = !isNested || (typeof value.value === 'number' && JSON_NUMBER.test(value.text));
  return keepsSpelling ? value.text : JSON.stringify(value.value);
}

export function wantsText(schema: Schema): boolean {
  return (
    schema.type === 'string' ||
    (Array.isArray(schema.enum) && schema.enum.every((choice) => typeof choice === 'string'))
  );
}

/** Where the schema wants text, `007` stays text; where it wants a list, one item needs no brackets. */
function jsonOf(value: Value, schema: Schema = {}): Json {
  const inner = (keyword: string): Schema => (typeof schema[keyword] === 'object' ? (schema[keyword] as Schema) : {});
  if (value.kind === 'list') return value.items.map((item) => jsonOf(item, inner('items')));
  if (value.kind === 'map') {
    const schemaOf = (name: string): Schema => (inner('properties')[name] as Schema) ?? inner('additionalProperties');
    return Object.fromEntries([...value.fields].map(([name, field]) => [name, jsonOf(field, schemaOf(name))]));
  }
  if (value.kind !== 'scalar') return null;
  if (schema.type === 'array') return [jsonOf(value, inner('items'))];
  return wantsText(schema) ? value.text : value.value;
}

/** Passes the common cases without loading ajv, which would be a fifth of a short command's time. */
function isPlainlyValid(value: Json, schema: Schema): boolean {
  return Object.entries(schema).every(([keyword, rule]) => {
    if (['description', 'default', 'fromReplicates'].includes(keyword) || (keyword === 'required' && rule === true))
      return true;
    if (keyword === 'type')
      return rule === 'integer'
        ? Number.isInteger(value)
        : rule === 'array'
          ? Array.isArray(value)
          : rule !== 'object' && typeof value === rule;
    if (keyword === 'enum') return (rule as Json[]).includes(value);
    if (keyword === 'items') return Array.isArray(value) && value.every((item) => isPlainlyValid(item, rule as Schema));
    if (keyword === 'minimum') return (value as number) >= (rule as number);
    return keyword === 'maximum' && (value as number) <= (rule as number);
  });
}

/** The JSON Schema within a setting's definition. */
export function schemaOf({ required, fromReplicates, ...schema }: SettingSpec): Schema {
  return Array.isArray(required) ? { ...schema, required } : schema;
}

let ajv: Ajv | undefined;
const schemas = new WeakMap<SettingSpec, Schema>();

function describe(error: ErrorObject): string {
  if (error.keyword === 'type')
    return `must be ${/^[aeiou]/.test(error.params.type) ? 'an' : 'a'} ${error.params.type}`;
  if (error.keyword === 'pattern') return 'must have another form';
  if (error.keyword === 'additionalProperties') return `has no key "${error.params.additionalProperty}"`;
  return error.keyword === 'enum' ? `must be one of ${error.params.allowedValues.join(', ')}` : String(error.message);
}

function faultInSetting(name: string, value: Json, spec: SettingSpec): string | undefined {
  const schema = schemas.get(spec) ?? schemaOf(spec);
  schemas.set(spec, schema);
  if (isPlainlyValid(value, schema)) return undefined;
  ajv ??= new (createRequire(import.meta.url)('ajv').Ajv as typeof Ajv)({
    meta: false,
    validateSchema: false,
    strict: false,
    verbose: true,
    logger: false,
  });
  const validate = ajv.compile(schema);
  if (validate(value)) return undefined;
  const errors = (validate.errors ?? []).filter(({ keyword }) => keyword !== 'anyOf' && keyword !== 'oneOf');
  const { data = value, instancePath = '' } = errors[0] ?? {};
  const choices = errors.flatMap(({ params }) => params.allowedValues ?? []).map(String);
  const near = closest(String(data), choices);
  const form = errors.find(({ keyword }) => keyword === 'pattern')?.params.pattern;
  let hint = form ? `. ${spec.description} Its pattern is ${form}` : '';
  if (near) hint = `; did you mean "${near}"?`;
  const rules = [...new Set(errors.map(describe))].join(' or ');
  return `"${name}${instancePath}" ${rules}, not ${JSON.stringify(data)}${hint}`;
}

export interface Given {
  readonly settings: ReadonlyMap<string, Value>;
  readonly inputs: readonly string[];
  /** The replicate axes that the inputs gather. */
  readonly replicates: readonly string[];
  readonly place?: Place;
}

/** Every setting that has a value or a default, checked against its schema and the stage's own rules. */
export function checkSettings(definition: StageDefinition, given: Given, mistakes: Mistakes): Record<string, Json> {
  const settings: Record<string, Json> = {};
  let isSound = true;
  const report = (place: Place | undefined, fault: string | undefined): void => {
    if (fault === undefined) return;
    mistakes.add(place, fault);
    isSound = false;
  };
  for (const [name, spec] of Object.entries(definition.settings)) {
    const value = given.settings.get(name);
    if (value?.kind === 'broken') isSound = false;
    else if (value && !isNull(value)) {
      settings[name] = jsonOf(value, spec);
      report(value.place, faultInSetting(name, settings[name], spec));
    } else if (spec.fromReplicates) settings[name] = given.replicates;
    else if (spec.default !== undefined) settings[name] = spec.default;
    else if (spec.required === true) report(given.place, `${definition.name} needs the setting "${name}"`);
  }
  for (const [name, spec] of Object.entries(definition.inputs)) {
    if (!spec.optional && !given.inputs.includes(name))
      report(given.place, `${definition.name} needs the input "${name}"`);
  }
  try {
    if (isSound) for (const fault of definition.check?.(settings, given.inputs) ?? []) report(given.place, fault);
  } catch (error) {
    report(given.place, `the check of ${definition.name} failed: ${messageOf(error)}`);
  }
  return settings;
}
