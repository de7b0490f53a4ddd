/** Makes a job of a cell, with every check that needs its values. */
import { dirname, posix } from 'node:path';
import type { Mistakes, Place } from '../errors.js';
import { searchPath } from '../execute/environment.js';
import { isProgram, isWithin } from '../files.js';
import { LIMITS } from '../limits.js';
import { fileNameOf, type Pipeline, type Section } from '../read/model.js';
import { pathFrom } from '../read/paths.js';
import { QUANTITIES } from '../read/quantities.js';
import { faultInKey } from '../read/stage.js';
import type { InputSpec, Json } from '../stage.js';
import type { Input, Job, OutputInput, Resources, SingleInput } from './job.js';
import { outsidePathsIn, withoutComments } from './outside.js';
import { checkSettings, textOf } from './settings.js';
import type { Sources } from './sources.js';
import { type Cell, isNull, itemsIn, leavesOf, type OutputValue, type ScalarValue, type Value } from './values.js';

type Fields = ReadonlyMap<string, Value>;

const NO_FIELDS: Fields = new Map();
const NO_FILES: Job['files'] = new Map();

export class JobBuilder {
  readonly #jobs = new Map<Cell, Job>();

  constructor(
    readonly pipeline: Pipeline,
    readonly mistakes: Mistakes,
    readonly sources: Sources,
  ) {}

  /** The cell's parents must have been built. */
  build(cell: Cell, isGoal: boolean): Job {
    const { stage, variant, sections } = cell;
    for (const [place, fault] of cell.faults) this.mistakes.add(place, fault);
    const given = this.#fields(cell, 'inputs');
    const settings = this.#plainFields(cell, 'with');
    const env = this.#plainFields(cell, 'env');
    const job: Job = {
      stage,
      variant,
      inputs: this.#inputs(cell, given),
      settings: this.#settings(cell, settings, given),
      resources: this.#resources(this.#plainFields(cell, 'resources')),
      env: this.#variables(env),
      files: this.#files(cell),
      tools: this.#texts(sections.tools, 'tools').map(({ text }) => text),
      programs: this.#outsidePrograms(cell, settings, env),
      parents: [...cell.parents].map((parent) => this.#jobs.get(parent) as Job),
      isGoal,
    };
    this.#jobs.set(cell, job);
    return job;
  }

  #fields({ sections, stage }: Cell, section: Section): Fields {
    const value = sections[section];
    if (!value || isNull(value) || value.kind === 'broken') return NO_FIELDS;
    if (value.kind !== 'map') {
      this.mistakes.add(value.place, `"${section}" must be a map of "name: value" pairs`);
      return NO_FIELDS;
    }
    const fields = new Map<string, Value>();
    for (const [name, field] of value.fields) {
      const fault = faultInKey(name, section, stage.work);
      // Keys written in the stage itself were checked when it was read.
      if (fault && stage.sections[section]?.kind === 'template') this.mistakes.add(field.place, fault);
      if (!fault && !isNull(field)) fields.set(name, field);
    }
    return fields;
  }

  /** The fields of a section that cannot read other stages. */
  #plainFields(cell: Cell, section: Section): Fields {
    if (!cell.sections[section]) return NO_FIELDS;
    const fields = new Map(this.#fields(cell, section));
    for (const [name, value] of fields) {
      const odd = leavesOf(value).find(({ kind }) => kind !== 'scalar');
      if (!odd) continue;
      if (odd.kind !== 'broken')
        this.mistakes.add(odd.place, `"${name}" reads another stage, so it belongs under "inputs"`);
      fields.set(name, { kind: 'broken', place: odd.place });
    }
    return fields;
  }

  #texts(value: Value | undefined, section: Section): ScalarValue[] {
    if (!value) return [];
    return itemsIn(value).flatMap((item) => {
      if (item.kind === 'scalar') return [item];
      if (item.kind !== 'broken') this.mistakes.add(item.place, `each item of "${section}" must be text`);
      return [];
    });
  }

  #variables(fields: Fields): Record<string, string> {
    const variables: Record<string, string> = {};
    for (const [name, value] of fields) {
      const text = textOf(value);
      if (text.includes('\0')) this.mistakes.add(value.place, `"${name}" holds a NUL character, which no variable can`);
      if (Buffer.byteLength(text) > LIMITS.textBytes) {
        this.mistakes.add(
          value.place,
          `"${name}" is past the limit of ${LIMITS.textBytes} bytes; make it an input file`,
        );
      }
      variables[name] = text;
    }
    return variables;
  }

  #settings({ stage, sections }: Cell, settings: Fields, inputs: Fields): Record<string, Json> {
    if (stage.work.kind === 'command') return this.#variables(settings);
    if (sections.inputs?.kind === 'broken' || sections.with?.kind === 'broken') return {};
    const gathered = [...inputs.values()].flatMap((input) => (input.kind === 'gather' ? input.axes : []));
    const replicates = this.pipeline.replicates.filter((axis) => gathered.includes(axis)).sort();
    const names = [...inputs].filter(([, value]) => itemsIn(value).length > 0).map(([name]) => name);
    return checkSettings(
      stage.work.definition,
      { settings, inputs: names, replicates, place: stage.place },
      this.mistakes,
    );
  }

  #resources(fields: Fields): Resources {
    const resources: Record<string, number | undefined> = {};
    for (const [name, value] of fields) {
      if (value.kind === 'broken') continue;
      const { parse, expected } = QUANTITIES[name as keyof Resources];
      resources[name] = parse(textOf(value));
      if (resources[name] === undefined)
        this.mistakes.add(value.place, `"${name}" must be ${expected}, not ${textOf(value)}`);
    }
    return resources;
  }

  #inputs({ stage: { work } }: Cell, given: Fields): Map<string, Input> {
    const inputs = new Map<string, Input>();
    for (const [name, value] of given) {
      const input = this.#input(name, value, work.kind === 'command' ? undefined : work.definition.inputs[name]);
      if (input) inputs.set(name, input);
    }
    return inputs;
  }

  #input(name: string, value: Value, spec: InputSpec | undefined): Input | undefined {
    const fault = (message: string): undefined => void this.mistakes.add(value.place, `the input "${name}" ${message}`);
    if (value.kind === 'broken') return undefined;
    if (value.kind === 'gather' && !spec?.list) {
      if (spec?.kind === 'file' && !spec.gathered) return fault('takes one file, not a gather');
      return {
        kind: 'gather',
        entries: new Map([...value.entries].map(([label, entry]) => [label, this.#output(entry, 'any')])),
      };
    }
    if (spec?.gathered) return fault('takes a gather, such as $STAGE.OUTPUT@AXIS=*');
    if (!spec?.list && value.kind !== 'list') return this.#single(name, value, spec?.kind ?? 'any');
    const singles = itemsIn(value)
      .flatMap((item) => (item.kind === 'gather' ? [...item.entries.values()] : [item]))
      .flatMap((item) => this.#single(name, item, spec?.kind ?? 'any') ?? []);
    if (spec && singles.length === 0) return undefined;
    if (spec && !spec.list) return singles.length > 1 ? fault('takes one path, not a list') : singles[0];
    const number = (index: number): string => String(index + 1).padStart(String(singles.length).length, '0');
    return { kind: 'list', entries: new Map(singles.map((single, index) => [number(index), single])) };
  }

  #single(name: string, value: Value, kind: InputSpec['kind']): SingleInput | undefined {
    if (value.kind === 'output') return this.#output(value, kind);
    if (value.kind === 'scalar' && value.text !== '') {
      const { paths } = this.pipeline;
      const path = paths.resolve(value.text, value.origin ?? value.place);
      return this.sources.source(path, kind, value.place, paths.leftOutAt(path));
    }
    if (value.kind !== 'broken') this.mistakes.add(value.place, `the input "${name}" must be a path or $STAGE.OUTPUT`);
    return undefined;
  }

  #output({ cell, output, path: written, place }: OutputValue, wanted: InputSpec['kind']): OutputInput {
    const path = written && posix.join('.', written).replace(/\/$|^\.\/?$/, '');
    const kind = output === 'metrics' ? 'file' : cell.stage.outputs[output].kind;
    const reference = `$${cell.stage.name}.${output}`;
    if (isWithin(path, '..')) this.mistakes.add(place, `the path after ${reference} leads out of it`);
    else if (path && kind === 'file') this.mistakes.add(place, `${reference} is a file, so no path can follow it`);
    else if (!path && kind !== 'any' && wanted !== 'any' && kind !== wanted) {
      const hint = kind === 'folder' ? `; name a file in it, as in ${reference}/NAME` : '';
      this.mistakes.add(place, `${reference} is a ${kind}, where a ${wanted} is needed${hint}`);
    }
    return { kind: 'output', job: this.#jobs.get(cell) as Job, output, path };
  }

  #files({ stage, sections }: Cell): Job['files'] {
    if (!sections.files) return NO_FILES;
    const folder = dirname(stage.place.file);
    const files = new Map(this.#texts(sections.files, 'files').flatMap((item) => this.sources.files(item, folder)));
    for (const [name, { place }] of files) {
      for (const output of Object.keys(stage.outputs)) {
        const path = fileNameOf(stage.outputs, output);
        // The copy would pass for the output, whether the job wrote it or not.
        if (
          isWithin(name, path) ||
          ((name === '.' || isWithin(path, name)) && this.sources.stat(`${folder}/${path}`))
        ) {
          this.mistakes.add(place, `"files" holds ${path}, which is also the output "${output}"; rename the output`);
        }
      }
    }
    return files;
  }

  /** Any other absolute path that leads to a file of the user's is a mistake. */
  #outsidePrograms({ stage: { work }, sections }: Cell, settings: Fields, env: Fields): string[] {
    const programs: string[] = [];
    const values = [...settings.values()];
    // The programs that a command finds on a PATH of its own are keyed like any others.
    for (const [name, value] of env) if (name !== 'PATH') values.push(value);
    const texts: { text: string; place: Place }[] = values.flatMap(leavesOf).filter((leaf) => leaf.kind === 'scalar');
    if (work.kind === 'command') texts.push({ text: withoutComments(work.script), place: work.place });
    const untracked = this.#texts(sections.untracked, 'untracked').map(({ text, origin, place }) =>
      pathFrom(text, origin ?? place),
    );
    for (const { text, place } of texts) {
      for (const path of outsidePathsIn(text, (candidate) => this.sources.stat(candidate) !== undefined)) {
        if (untracked.some((folder) => isWithin(path, folder))) continue;
        if (isProgram(path) && searchPath().includes(dirname(path))) {
          programs.push(path);
          continue;
        }
        const advice = `add "inputs: {name: ${path}}" and use that, or "untracked: [${path}]" if it does not matter`;
        this.mistakes.add(
          place,
          `${path} is reached by an absolute path, so a change in it would go unseen; ${advice}`,
        );
      }
    }
    return programs;
  }
}
