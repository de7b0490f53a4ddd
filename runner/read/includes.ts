/** Gathers the declarations of a pipeline file and of all that it includes. */

import { located, type Mistakes, type Place, shownPath } from '../errors.js';
import { realPath } from '../files.js';
import { LIMITS } from '../limits.js';
import { readDocument } from './document.js';
import type { ParseCache } from './parse-cache.js';
import type { Paths } from './paths.js';
import { isName } from './references.js';
import { entriesOf, fieldsOf, type MapEntry, type Node, type ScalarNode, scalarsOf } from './tree.js';

export const PIPELINE_KEYS = ['description', 'include', 'params', 'axes', 'replicates', 'stages', 'plans'] as const;

export interface Declarations {
  readonly files: string[];
  readonly params: Map<string, MapEntry>;
  readonly axes: Map<string, MapEntry>;
  readonly stages: Map<string, MapEntry>;
  replicates: ScalarNode[];
  /** Of the main file alone. */
  plans?: Node;
}

function namedEntries(node: Node | undefined, what: string, mistakes: Mistakes): readonly MapEntry[] {
  const entries = entriesOf(node, `"${what}"`, mistakes);
  for (const { key } of entries) {
    if (!isName(key.text) || key.text.length > 100) {
      mistakes.add(key.place, `"${key.text}" cannot be a name in ${what}: use up to 100 letters, digits, "_" and "-"`);
    }
  }
  return entries;
}

/** Keys that start with `x-` only hold anchors. */
function withoutAnchorHolders(tree: Node): Node {
  return tree.kind === 'map'
    ? { ...tree, entries: tree.entries.filter(({ key }) => !key.text.startsWith('x-')) }
    : tree;
}

export async function readDeclarations(
  mainFile: string,
  paths: Paths,
  mistakes: Mistakes,
  cache?: ParseCache,
): Promise<Declarations> {
  const found: Declarations = { files: [], params: new Map(), axes: new Map(), stages: new Map(), replicates: [] };
  const seen = new Set<string>();

  async function include(file: string, chain: readonly string[], namedAt?: Place): Promise<void> {
    const real = realPath(file);
    if (chain.includes(real)) {
      const cycle = [...chain.slice(chain.indexOf(real)), real].map(shownPath).join(' -> ');
      mistakes.stop(namedAt, `the files include one another in a cycle: ${cycle}`);
    }
    if (seen.has(real)) return;
    if (seen.size > LIMITS.includes) mistakes.stop(namedAt, `past the limit of ${LIMITS.includes} included files`);
    seen.add(real);
    found.files.push(file);
    const tree = withoutAnchorHolders(await readDocument(file, cache, namedAt));
    const fields = fieldsOf(tree, 'a pipeline file', PIPELINE_KEYS, mistakes);
    for (const { text, place } of scalarsOf(fields.include, '"include"', mistakes)) {
      await include(paths.resolve(text, place), [...chain, real], place);
    }
    // What a file says itself comes after what it includes, and so overrides it.
    for (const entry of namedEntries(fields.params, 'params', mistakes)) found.params.set(entry.key.text, entry);
    for (const entry of namedEntries(fields.axes, 'axes', mistakes)) found.axes.set(entry.key.text, entry);
    if (fields.replicates) found.replicates = scalarsOf(fields.replicates, '"replicates"', mistakes);
    for (const entry of namedEntries(fields.stages, 'stages', mistakes)) {
      const { text, place } = entry.key;
      const earlier = found.stages.get(text)?.key.place;
      if (earlier) mistakes.add(place, `the stage "${text}" is defined already, at ${located(earlier, 'rename one')}`);
      else if (text === 'params' || text === 'axes') mistakes.add(place, `a stage cannot be called "${text}"`);
      else found.stages.set(text, entry);
    }
    found.plans = fields.plans;
  }

  await include(mainFile, []);
  return found;
}
