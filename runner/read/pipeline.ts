/** Reads a pipeline file. Mistakes are collected, not thrown, so that expansion can add its own. */
import { dirname, resolve } from 'node:path';
import type { Mistakes, Place } from '../errors.js';
import { type DeclaredAxis, declareAxis, findAxis } from './axes.js';
import { ExpressionReader, isChoice, type Scope } from './expressions.js';
import { readDeclarations } from './includes.js';
import type { Axis, AxisValue, Expression, Pipeline, Stage } from './model.js';
import { dependencyOrder } from './order.js';
import { readOverrides } from './overrides.js';
import type { ParseCache } from './parse-cache.js';
import { Paths } from './paths.js';
import { readPlans } from './plans.js';
import { readStage } from './stage.js';
import type { Node } from './tree.js';
import { type DeclaredStage, declareStage, type ModuleCache } from './work.js';

/** Who mentions whom, among stages, params and the fields of axes. */
class Mentions {
  readonly #owners = new Map<string, { reader: ExpressionReader; place: Place }>();

  constructor(
    readonly scope: Scope,
    readonly mistakes: Mistakes,
  ) {}

  readerFor(owner: string, place: Place): ExpressionReader {
    const known = this.#owners.get(owner) ?? { reader: new ExpressionReader(this.scope, this.mistakes), place };
    this.#owners.set(owner, known);
    return known.reader;
  }

  /** For each stage, in order, the stages that it reads, directly or through params and axes. */
  stageReads(): Map<string, Set<string>> {
    const graph = new Map([...this.#owners].map(([owner, { reader }]) => [owner, reader.mentions]));
    const { order, cycles } = dependencyOrder(graph);
    for (const cycle of cycles) {
      this.mistakes.add(this.#owners.get(cycle[0])?.place, `these read one another in a cycle: ${cycle.join(' -> ')}`);
    }
    if (cycles.length > 0) this.mistakes.throwIfAny();
    const isStage = (name: string): boolean => this.scope.outputs.has(name);
    const reads = new Map<string, Set<string>>();
    const ofOthers = new Map<string, Set<string>>();
    for (const owner of order) {
      const stages = new Set<string>();
      for (const name of graph.get(owner) ?? []) {
        if (isStage(name)) stages.add(name);
        else for (const stage of ofOthers.get(name) ?? []) stages.add(stage);
      }
      (isStage(owner) ? reads : ofOthers).set(owner, stages);
    }
    return reads;
  }
}

function readAxis({ name, values, place }: DeclaredAxis, mentions: Mentions): Axis {
  const readContent = (node: Node): Expression => {
    if (node.kind !== 'map' || isChoice(node)) return mentions.readerFor(`axes.${name}`, place).read(node);
    const fields = node.entries.map(({ key, value }): [string, Expression] => {
      return [key.text, mentions.readerFor(`axes.${name}.${key.text}`, key.place).read(value)];
    });
    return { kind: 'map', fields: new Map(fields), place: node.place };
  };
  const read = new Map<string, AxisValue>();
  for (const [text, { label, content }] of values) read.set(text, { label, content: content && readContent(content) });
  return { name, values: read, place };
}

export async function readPipeline(
  path: string,
  assignments: readonly string[],
  mistakes: Mistakes,
  cache?: ParseCache,
): Promise<Pipeline> {
  const file = resolve(path);
  const paths = new Paths(dirname(file));
  const found = await readDeclarations(file, paths, mistakes, cache);
  if (found.stages.size === 0) mistakes.stop({ file, line: 1, column: 1 }, 'the file has no "stages"');

  const modules: ModuleCache = new Map();
  const declared = new Map<string, DeclaredStage>();
  for (const [name, entry] of found.stages) declared.set(name, await declareStage(entry, paths, modules, mistakes));
  const scope: Scope = {
    params: new Map([...found.params].map(([name, { value }]) => [name, value])),
    axes: new Map([...found.axes].map(([name, entry]) => [name, declareAxis(entry, mistakes)])),
    outputs: new Map([...declared].map(([name, { outputs }]) => [name, outputs])),
  };

  const mentions = new Mentions(scope, mistakes);
  const unordered = new Map<string, Stage | undefined>();
  for (const [name, stage] of declared)
    unordered.set(name, readStage(stage, mentions.readerFor(name, stage.key.place)));
  const { params, set } = await readOverrides(assignments, scope.params, paths, mistakes);
  for (const [name, node] of scope.params) {
    if (!params.has(name)) params.set(name, mentions.readerFor(`params.${name}`, node.place).read(node));
  }
  const axes = new Map([...scope.axes].map(([name, axis]) => [name, readAxis(axis, mentions)]));
  const replicates = found.replicates.flatMap(({ text, place }) => findAxis(axes, text, place, mistakes)?.name ?? []);
  const plans = readPlans(found.plans, axes, declared, mistakes);

  const reads = mentions.stageReads();
  const stages = new Map<string, Stage>();
  for (const name of reads.keys()) {
    const stage = unordered.get(name);
    if (stage) stages.set(name, stage);
  }
  return { file, files: found.files, paths, params, set, axes, replicates, stages, reads, plans };
}
