/** `--set NAME=VALUE`. */
import { type Mistakes, optionPlace, type Place } from '../errors.js';
import { suggestion } from '../words.js';
import type { Expression } from './model.js';
import type { Paths } from './paths.js';
import { type Assignment, RESTORED_FILE } from './restored.js';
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

/** A value as it is written, wherever in its file that is. */
function spelling(node: Node): unknown {
  if (node.kind === 'scalar') return node.text;
  if (node.kind === 'list') return node.items.map(spelling);
  return Object.fromEntries(node.entries.map(({ key, value }) => [key.text, spelling(value)]));
}

/** What is typed comes after what a restored project was archived with, and so overrides it. */
export async function readOverrides(
  assignments: readonly string[],
  defaults: ReadonlyMap<string, Node>,
  { restored, home }: Paths,
  mistakes: Mistakes,
): Promise<{ params: Map<string, Expression>; set: Assignment[] }> {
  const params = new Map<string, Expression>();
  const set = new Map<string, Assignment>();
  const assign = async (name: string, value: string, standard: Node, place: Place): Promise<void> => {
    const isText = standard.kind === 'scalar' && typeof standard.value === 'string';
    params.set(name, await readTypedValue(value, place, !isText));
    set.set(name, { name, value, over: JSON.stringify(spelling(standard)) });
  };
  for (const { name, value, over } of restored?.set ?? []) {
    const standard = defaults.get(name);
    const isTyped = assignments.some((assignment) => assignment.startsWith(`${name}=`));
    if (!standard || isTyped || JSON.stringify(spelling(standard)) !== over) continue;
    await assign(name, value, standard, { file: `${home}/${RESTORED_FILE}`, line: 1, column: 1 });
    mistakes.warn(
      standard.place,
      `the archive's --set ${name}=${value} holds until you edit this value or set another`,
    );
  }
  for (const assignment of assignments) {
    const equals = assignment.indexOf('=');
    const name = assignment.slice(0, equals);
    const place = optionPlace(`--set ${assignment}`);
    const standard = defaults.get(name);
    if (equals < 1) mistakes.add(place, 'write it as NAME=VALUE');
    else if (!standard) mistakes.add(place, `unknown param "${name}"${suggestion(name, defaults.keys())}`);
    else await assign(name, assignment.slice(equals + 1), standard, place);
  }
  return { params, set: [...set.values()] };
}
