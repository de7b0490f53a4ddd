/** Turns a value of the file into an expression, checking every name that it mentions. */
import type { Mistakes, Place } from '../errors.js';
import type { Outputs } from '../stage.js';
import { suggestion } from '../words.js';
import { type DeclaredAxis, findAxis, findLabel } from './axes.js';
import type { Expression, Pin, Template, Variable } from './model.js';
import { parseOutput, parseTemplate, ReferenceSyntaxError, type WrittenOutput } from './references.js';
import { entriesOf, fieldOf, fieldsOf, type MapNode, type Node, type ScalarNode, scalarOf } from './tree.js';

/** All that a reference can name. */
export interface Scope {
  readonly params: ReadonlyMap<string, Node>;
  readonly axes: ReadonlyMap<string, DeclaredAxis>;
  /** Undefined for a stage whose outputs are unknown because of another mistake. */
  readonly outputs: ReadonlyMap<string, Outputs | undefined>;
}

export function isChoice(node: Node | undefined): boolean {
  return fieldOf(node, 'by') !== undefined && (fieldOf(node, 'cases') ?? fieldOf(node, 'else')) !== undefined;
}

/** Reads the expressions of one stage, param or axis field. */
export class ExpressionReader {
  /** What they refer to: `stage`, `params.name` or `axes.name.field`. */
  readonly mentions = new Set<string>();

  constructor(
    readonly scope: Scope,
    readonly mistakes: Mistakes,
  ) {}

  read(node: Node): Expression {
    const { place } = node;
    if (node.kind === 'scalar') return this.#scalar(node);
    if (node.kind === 'list') return { kind: 'list', items: node.items.map((item) => this.read(item)), place };
    if (this.#meansChoice(node)) return this.#choice(node);
    return { kind: 'map', fields: new Map(node.entries.map(({ key, value }) => [key.text, this.read(value)])), place };
  }

  /** A setting may be called `by`, but a map beside `by: AXIS` is a misspelt `cases`. */
  #meansChoice(node: MapNode): boolean {
    const by = fieldOf(node, 'by');
    if (by?.kind !== 'scalar') return isChoice(node);
    const hasMap = node.entries.some(({ value }) => value.kind === 'map' && !isChoice(value));
    return isChoice(node) || (this.scope.axes.has(by.text) && hasMap);
  }

  #choice(node: MapNode): Expression {
    const { mistakes } = this;
    const fields = fieldsOf(node, 'a "by" choice', ['by', 'cases', 'else'], mistakes);
    const name = fields.by && scalarOf(fields.by, '"by"', mistakes);
    const axis = name && findAxis(this.scope.axes, name.text, name.place, mistakes);
    const cases = new Map<string, Expression>();
    let sound = Object.keys(fields).length === node.entries.length;
    for (const { key, value } of entriesOf(fields.cases, '"cases"', mistakes)) {
      const label = axis && findLabel(axis, key.text, key.place, mistakes);
      const expression = this.read(value);
      if (label === undefined) sound = false;
      else cases.set(label, expression);
    }
    const otherwise = fields.else && this.read(fields.else);
    if (!axis || !sound) return { kind: 'broken', place: node.place };
    return { kind: 'by', axis: axis.name, cases, otherwise, place: node.place };
  }

  #scalar(node: ScalarNode): Expression {
    const { text, place } = node;
    if (!text.includes('$')) return node;
    try {
      const output = parseOutput(text);
      if (output) return this.#output(output, place) ?? { kind: 'broken', place };
      const parts = this.#template(text, place);
      return parts ? { kind: 'template', parts, place } : { kind: 'broken', place };
    } catch (error) {
      if (!(error instanceof ReferenceSyntaxError)) throw error;
      this.mistakes.add(place, error.message);
      return { kind: 'broken', place };
    }
  }

  #template(text: string, place: Place): Template | undefined {
    if (text === '') return [];
    const parts = parseTemplate(text);
    const unknown = parts.filter((part) => typeof part !== 'string' && !this.#isKnown(part, place));
    return unknown.length === 0 ? parts : undefined;
  }

  #isKnown({ scope, name, fields }: Variable, place: Place): boolean {
    const { params, axes } = this.scope;
    if (scope === 'axes') {
      this.mentions.add(['axes', name, ...fields.slice(0, 1)].join('.'));
      return findAxis(axes, name, place, this.mistakes) !== undefined;
    }
    this.mentions.add(`params.${name}`);
    if (!params.has(name)) this.mistakes.add(place, `unknown param "${name}"${suggestion(name, params.keys())}`);
    return params.has(name);
  }

  #output(written: WrittenOutput, place: Place): Expression | undefined {
    const { stage, output } = written;
    if (!this.scope.outputs.has(stage)) {
      const names = [...this.scope.outputs.keys(), 'params', 'axes'];
      this.mistakes.add(place, `unknown stage "${stage}"${suggestion(stage, names)}`);
      return undefined;
    }
    this.mentions.add(stage);
    const outputs = this.scope.outputs.get(stage);
    if (outputs && output !== 'metrics' && !Object.hasOwn(outputs, output)) {
      const hint = suggestion(output, [...Object.keys(outputs), 'metrics']);
      this.mistakes.add(place, `the stage "${stage}" has no output "${output}"${hint}`);
      return undefined;
    }
    const { path: pathText, pins: writtenPins } = this.#withPathFirst(written);
    const path = this.#template(pathText, place);
    const pins = writtenPins.flatMap((pin) => this.#pin(pin.axis, pin.value, place) ?? []);
    if (!path || pins.length < writtenPins.length) return undefined;
    if (new Set(pins.map(({ axis }) => axis)).size < pins.length) this.mistakes.add(place, 'an axis is pinned twice');
    return { kind: 'output', stage, output, path, pins, place };
  }

  /** The path may also follow the pins, unless the last axis has values with a slash in them. */
  #withPathFirst(written: WrittenOutput): WrittenOutput {
    const last = written.pins.at(-1);
    if (!last?.value.includes('/') || written.path) return written;
    const labels = [...(this.scope.axes.get(last.axis)?.values.keys() ?? [])];
    if (labels.some((label) => label.includes('/'))) return written;
    const slash = last.value.indexOf('/');
    const pins = [...written.pins.slice(0, -1), { axis: last.axis, value: last.value.slice(0, slash) }];
    return { ...written, path: last.value.slice(slash), pins };
  }

  #pin(name: string, text: string, place: Place): Pin | undefined {
    const axis = findAxis(this.scope.axes, name, place, this.mistakes);
    if (!axis) return undefined;
    if (text === '*') return { axis: name };
    if (!text.includes('$') && findLabel(axis, text, place, this.mistakes) === undefined) return undefined;
    const value = this.#template(text, place);
    return value && { axis: name, value };
  }
}
