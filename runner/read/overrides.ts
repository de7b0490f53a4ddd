/** `--set NAME=VALUE`. */
import { type Mistakes, optionPlace, type Place } from '../errors.js';
import { suggestion } from '../words.js';
import type { Expression } from './model.js';
import type { Node, ScalarNode } from './tree.js';

/** What is typed on a command line holds no references. */
type Literal =
  | ScalarNode
  | { readonly kind: 'list'; readonly items: readonly Literal[]; readonly place: Place }
  | { readonly kind: 'map'; readonly fields: ReadonlyMap<string, Literal>; readonly place: Place };

function literal(node: Node): Literal {
  const { place } = node;
  if (node.kind === 'scalar') return node;
  if (node.kind === 'list') return { kind: 'list', items: node.items.map(literal), place };
  return { kind: 'map', fields: new Map(node.entries.map(({ key, value }) => [key.text, literal(value)])), place };
}

/** Text stays text, unless it is a number, true, false, null, or a list or map in brackets. */
export async function readTypedValue(text: string, place: Place, allowBrackets: boolean): Promise<Literal> {
  if (allowBrackets && /^\s*[[{]/.test(text)) return literal((await import('./yaml.js')).parseYaml(text, place).tree);
  const isNumber = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && Number.isFinite(Number(text));
  if (isNumber) return { kind: 'scalar', value: Number(text), text, place };
  const isWord = /^(true|false|null)$/i.test(text);
  return { kind: 'scalar', value: isWord ? JSON.parse(text.toLowerCase()) : text, text, place };
}

export async function readOverrides(
  assignments: readonly string[],
  params: ReadonlyMap<string, Node>,
  mistakes: Mistakes,
): Promise<Map<string, Expression>> {
  const overrides = new Map<string, Expression>();
  for (const assignment of assignments) {
    const equals = assignment.indexOf('=');
    const name = assignment.slice(0, equals);
    const place = optionPlace(`--set ${assignment}`);
    const standard = params.get(name);
    if (equals < 1) mistakes.add(place, 'write it as NAME=VALUE');
    else if (!standard) mistakes.add(place, `unknown param "${name}"${suggestion(name, params.keys())}`);
    else {
      const isText = standard.kind === 'scalar' && typeof standard.value === 'string';
      overrides.set(name, await readTypedValue(assignment.slice(equals + 1), place, !isText));
    }
  }
  return overrides;
}
