/** Works out one stage's expressions under one choice of the axes, noting which axes it had to ask for. */
import { located, type Place, UsageError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { labelOf } from '../read/axes.js';
import type { Axis, Expression, OutputReference, Pipeline, Section, Stage, Template, Variable } from '../read/model.js';
import { suggestion } from '../words.js';
import { variantLabel } from './job.js';
import type { Cell, OutputValue, Value } from './values.js';

export type Pins = ReadonlyMap<string, string>;
export const NO_PINS: Pins = new Map();
export type AskAxis = (axis: string) => string;

/** A stage's cell under a choice of the axes; `absent` if there is none, undefined if that is not known yet. */
export type FindCell = (stage: Stage, ask: AskAxis) => Cell | 'absent' | undefined;

export function tooManyJobs(place: Place | undefined): UsageError {
  const advice = 'narrow it with a plan or with --only';
  return new UsageError(located(place, `the grid is past the limit of ${LIMITS.jobs} jobs in one run; ${advice}`));
}

function faultInText({ scope, name, fields }: Variable, { kind }: Value): string {
  const written = `$${[scope, name, ...fields].join('.')}`;
  if (kind !== 'scalar') return `${written} holds a ${kind}, which cannot be part of a text`;
  return `${written} has no value${scope === 'params' ? `; give it one with --set ${name}=VALUE` : ''}`;
}

export class Evaluation {
  /** The axes that were asked for, in that order. */
  readonly asked = new Map<string, string>();
  /** Cells to work out before this evaluation is tried again. */
  readonly missing: { stage: Stage; pins: Pins }[] = [];
  readonly parents = new Set<Cell>();
  readonly faults: [Place, string][] = [];
  /** A `by` had no case, here or upstream. */
  isAbsent = false;
  #steps = 0;
  #depth = 0;

  constructor(
    readonly pipeline: Pipeline,
    readonly choose: AskAxis,
    readonly find: FindCell,
  ) {}

  sectionsOf({ sections }: Stage): Partial<Record<Section, Value>> {
    const values: Partial<Record<Section, Value>> = {};
    for (const section of Object.keys(sections) as Section[])
      values[section] = this.#value(sections[section] as Expression);
    return values;
  }

  #ask(axis: string): string {
    const label = this.choose(axis);
    this.asked.set(axis, label);
    return label;
  }

  #axis(name: string): Axis {
    return this.pipeline.axes.get(name) as Axis;
  }

  #fault(place: Place, message: string): Value {
    this.faults.push([place, message]);
    return { kind: 'broken', place };
  }

  #value(expression: Expression): Value {
    if (++this.#steps > LIMITS.values || this.#depth > 2 * LIMITS.nesting) {
      const limit = `${LIMITS.values} values, nested ${LIMITS.nesting} deep`;
      throw new UsageError(
        located(expression.place, `with its references written out, this is past the limit of ${limit}`),
      );
    }
    this.#depth++;
    const value = this.#valueByKind(expression);
    this.#depth--;
    return value;
  }

  #valueByKind(expression: Expression): Value {
    const { place } = expression;
    switch (expression.kind) {
      case 'scalar':
      case 'broken':
        return expression;
      case 'template':
        return this.#template(expression.parts, place);
      case 'output':
        return this.#output(expression);
      case 'list':
        return { kind: 'list', items: expression.items.map((item) => this.#value(item)), place };
      case 'map': {
        const fields = new Map<string, Value>();
        for (const [name, field] of expression.fields) fields.set(name, this.#value(field));
        return { kind: 'map', fields, place };
      }
      case 'by': {
        const chosen = expression.cases.get(this.#ask(expression.axis)) ?? expression.otherwise;
        if (chosen) return this.#value(chosen);
        this.isAbsent = true;
        return { kind: 'broken', place };
      }
    }
  }

  #variable({ scope, name, fields }: Variable, place: Place): Value {
    const chosen = scope === 'axes' ? this.#axis(name).values.get(this.#ask(name)) : undefined;
    let current = (chosen ? (chosen.content ?? chosen.label) : this.pipeline.params.get(name)) as Expression | Value;
    if (chosen && fields.length === 0 && current.kind === 'map') return chosen.label;
    // Only the field that is read gets worked out, lest the axes in the others reach this job.
    let isWorkedOut = false;
    for (const [index, field] of fields.entries()) {
      if (current.kind !== 'map' && !isWorkedOut) [current, isWorkedOut] = [this.#value(current as Expression), true];
      if (current.kind === 'broken') return current;
      const next = current.kind === 'map' ? current.fields.get(field) : undefined;
      if (!next) {
        const owner = [scope, name, ...fields.slice(0, index)].join('.');
        const hint =
          current.kind === 'map' ? suggestion(field, current.fields.keys()) : `; for text, write $(${owner}).${field}`;
        return this.#fault(
          place,
          `$${owner} has no field "${field}"${chosen ? ` under ${chosen.label.text}` : ''}${hint}`,
        );
      }
      current = next;
    }
    return isWorkedOut ? (current as Value) : this.#value(current as Expression);
  }

  #template(parts: Template, place: Place): Value {
    const values = parts.map((part) => (typeof part === 'string' ? part : this.#variable(part, place)));
    const [first, second] = values;
    if (typeof first === 'object' && values.length === 1) return first;
    const isFolder = typeof first === 'object' && typeof second === 'string' && second.startsWith('/');
    const isOutput = isFolder && first.kind === 'output';
    let text = '';
    for (const [index, value] of values.entries()) {
      if (isOutput && index === 0) continue;
      if (typeof value === 'string') text += value;
      else if (value.kind === 'broken') return value;
      else if (value.kind === 'scalar' && value.value !== null) text += value.text;
      else return this.#fault(place, faultInText(parts[index] as Variable, value));
    }
    if (text.length > LIMITS.textBytes)
      return this.#fault(place, `this is past the limit of ${LIMITS.textBytes} bytes`);
    if (isOutput) return { ...first, path: first.path + text, place };
    const origin = isFolder && first.kind === 'scalar' ? (first.origin ?? first.place) : undefined;
    return { kind: 'scalar', value: text, text, place, origin };
  }

  #text(parts: Template, place: Place): string | undefined {
    if (parts.length === 0) return '';
    const value = this.#template(parts, place);
    if (value.kind === 'scalar') return value.text;
    if (value.kind !== 'broken') this.#fault(place, `a ${value.kind} cannot be a pin or a path`);
    return undefined;
  }

  #pins({ pins, place }: OutputReference): Pins | undefined {
    if (pins.length === 0) return NO_PINS;
    const fixed = new Map<string, string>();
    for (const { axis: name, value } of pins) {
      if (!value) continue;
      const axis = this.#axis(name);
      const text = this.#text(value, place);
      if (text === undefined) return undefined;
      const label = labelOf(axis, text);
      if (label === undefined) {
        this.#fault(place, `"${text}" is no value of the axis "${name}"${suggestion(text, axis.values.keys())}`);
        return undefined;
      }
      fixed.set(name, label);
    }
    return fixed;
  }

  #cell(stage: Stage, pins: Pins): Cell | 'absent' | undefined {
    const cell = this.find(stage, (axis) => pins.get(axis) ?? this.#ask(axis));
    if (!cell) this.missing.push({ stage, pins });
    else if (cell !== 'absent') this.parents.add(cell);
    return cell;
  }

  #output(reference: OutputReference): Value {
    const { output, place } = reference;
    const stage = this.pipeline.stages.get(reference.stage);
    const path = this.#text(reference.path, place);
    const pins = this.#pins(reference);
    if (!stage || path === undefined || !pins) return { kind: 'broken', place };
    const gathered = reference.pins.filter(({ value }) => !value).map(({ axis }) => axis);
    if (gathered.length > 0) return this.#gather(stage, pins, gathered, reference, path);
    const cell = this.#cell(stage, pins);
    if (cell === 'absent') this.isAbsent = true;
    return typeof cell === 'object' ? { kind: 'output', cell, output, path, place } : { kind: 'broken', place };
  }

  #gather(stage: Stage, fixed: Pins, named: string[], reference: OutputReference, path: string): Value {
    const { output, place, withReplicates } = reference;
    const implied = withReplicates ? this.pipeline.replicates.filter((axis) => !fixed.has(axis)) : [];
    const all = [...new Set([...named, ...implied])].sort();
    if (all.reduce((count, axis) => count * this.#axis(axis).values.size, 1) > LIMITS.jobs) throw tooManyJobs(place);
    let choices: Pins[] = [fixed];
    for (const axis of all) {
      const labels = [...this.#axis(axis).values.keys()];
      choices = choices.flatMap((pins) => labels.map((label) => new Map(pins).set(axis, label)));
    }
    const found = choices.flatMap((pins) => {
      const cell = this.#cell(stage, pins);
      return typeof cell === 'object' ? [{ pins, cell }] : [];
    });
    if (found.length === 0) this.isAbsent = true;
    const axes = all.filter((axis) => named.includes(axis) || found.some(({ cell }) => axis in cell.variant));
    const entries = new Map<string, OutputValue>();
    for (const { pins, cell } of found) {
      const label = variantLabel(Object.fromEntries(axes.map((axis) => [axis, pins.get(axis) ?? ''])));
      entries.set(label, { kind: 'output', cell, output, path, place });
    }
    return { kind: 'gather', axes, entries, place };
  }
}
