/** The stages' definitions in words: `graftline stage --help` and the reference page. */
import { fileNameOf } from '../read/model.js';
import type { InputSpec, SettingSpec, StageDefinition } from '../stage.js';
import { columns, indented } from './text.js';

type Schema = Readonly<Record<string, unknown>>;

function typeOf(schema: Schema): string {
  if (Array.isArray(schema.enum)) return schema.enum.join('|');
  if (Array.isArray(schema.anyOf)) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.type === 'array') return `list of ${typeOf((schema.items ?? {}) as Schema)}`;
  return (
    { string: 'text', object: 'map', boolean: 'true|false' }[String(schema.type)] ?? String(schema.type ?? 'value')
  );
}

function inputKind({ kind, list, gathered, optional }: InputSpec): string {
  const single = kind === 'any' ? 'file or folder' : kind;
  return [gathered ? 'gather' : single, list && 'one or more', optional && 'optional'].filter(Boolean).join(', ');
}

function defaultOf(spec: SettingSpec): string {
  if (spec.default === undefined) return spec.required === true ? 'required' : '';
  return typeof spec.default === 'string' && spec.default !== '' ? spec.default : JSON.stringify(spec.default);
}

const firstSentence = (text: string): string => text.split(/(?<=\.)\s/)[0];

export function stageList(definitions: readonly StageDefinition[]): string[] {
  const rows = definitions.map(({ name, description }) => [name, firstSentence(description)]);
  return [...columns(rows), '', 'graftline stage NAME --help describes one.'];
}

export function stageHelp({ name, description, inputs, settings, outputs, metrics = {} }: StageDefinition): string[] {
  const section = (title: string, items: [string, string][]): string[] =>
    items.length === 0 ? [] : ['', `${title}:`, ...indented(items.flatMap(([head, text]) => [head, `    ${text}`]))];
  const aboutDefault = (spec: SettingSpec): string =>
    spec.default === undefined ? defaultOf(spec) : `default: ${defaultOf(spec)}`;
  return [
    `Usage: graftline stage ${name} [--INPUT PATH]... [--SETTING VALUE]... -o DIR`,
    '',
    description,
    ...section(
      'Inputs',
      Object.entries(inputs).map(([key, spec]) => [`--${key} (${inputKind(spec)})`, spec.description]),
    ),
    ...section(
      'Settings',
      Object.entries(settings).map(([key, spec]) => [
        `--${key} (${[typeOf(spec), aboutDefault(spec)].filter(Boolean).join('; ')})`,
        spec.description,
      ]),
    ),
    ...section(
      'Outputs',
      Object.entries(outputs).map(([key, spec]) => [`DIR/${fileNameOf(outputs, key)}`, spec.description]),
    ),
    ...section('Metrics', Object.entries(metrics)),
    ...section('Options', [
      ['-o, --output DIR', 'The folder for the outputs.'],
      ['--cpus N, --gpus N', 'What it may use. Default: every core, no GPU.'],
      ['--json', 'Print the outputs and metrics as JSON.'],
    ]),
  ];
}

function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;
  return rows.length === 0 ? [] : [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line), ''];
}

export function stageReference(definitions: readonly StageDefinition[]): string[] {
  const code = (text: string): string => (text === '' || text === 'required' ? text : `\`${text}\``);
  const index = definitions.map(({ name, description }) => [
    `[\`${name}\`](#${name.replace('/', '')})`,
    firstSentence(description),
  ]);
  const pages = definitions.flatMap(({ name, description, inputs, settings, outputs, metrics = {} }) => [
    `## ${name}`,
    '',
    description,
    '',
    ...markdownTable(
      ['Input', 'Kind', 'Meaning'],
      Object.entries(inputs).map(([key, spec]) => [code(key), inputKind(spec), spec.description]),
    ),
    ...markdownTable(
      ['Setting', 'Type', 'Default', 'Meaning'],
      Object.entries(settings).map(([key, spec]) => [code(key), typeOf(spec), code(defaultOf(spec)), spec.description]),
    ),
    ...markdownTable(
      ['Output', 'File', 'Meaning'],
      Object.entries(outputs).map(([key, spec]) => [
        code(key),
        code(fileNameOf(outputs, key) + (spec.kind === 'folder' ? '/' : '')),
        spec.description,
      ]),
    ),
    ...markdownTable(
      ['Metric', 'Meaning'],
      Object.entries(metrics).map(([key, meaning]) => [code(key), meaning]),
    ),
  ]);
  const introduction = '`graftline stage --markdown` writes this page from the definitions of the built-in stages.';
  return ['# Stages', '', introduction, '', ...markdownTable(['Stage', 'Job'], index), ...pages].slice(0, -1);
}
