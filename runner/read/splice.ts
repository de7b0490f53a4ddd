/** After an edit within `stages:`, parses only the stages that were touched. */
import { UsageError } from '../errors.js';
import type { MapEntry, Node } from './tree.js';
import { type Parsed, parseYaml } from './yaml.js';

function shifted<T extends Node>(node: T, lines: number): T {
  if (lines === 0) return node;
  const place = { ...node.place, line: node.place.line + lines };
  if (node.kind === 'list') return { ...node, place, items: node.items.map((item) => shifted(item, lines)) };
  if (node.kind === 'map') return { ...node, place, entries: shiftedEntries(node.entries, lines) };
  return { ...node, place };
}

function shiftedEntries(entries: readonly MapEntry[], lines: number): MapEntry[] {
  return entries.map(({ key, value }) => ({ key: shifted(key, lines), value: shifted(value, lines) }));
}

/** Counted from 0. */
const lineOf = ({ key }: MapEntry): number => key.place.line - 1;

/** The stages in some lines, if those are nothing but whole stages. */
function parseStages(lines: readonly string[], file: string): readonly MapEntry[] | undefined {
  // A line at the margin would end the section, and what a tab means depends on what follows.
  if (lines.some((line) => /^[^ #\n]|^ *\t/.test(line))) return undefined;
  try {
    const { tree, isSelfContained } = parseYaml(`stages:\n${lines.join('')}`, file);
    const stages = tree.kind === 'map' ? tree.entries[0].value : undefined;
    return isSelfContained && stages?.kind === 'map' ? stages.entries : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The tree that parsing the whole new text would give, or undefined wherever that is not certain. */
export function splice(earlier: Parsed, earlierText: string, text: string): Node | undefined {
  const { tree } = earlier;
  if (!earlier.isSelfContained || tree.kind !== 'map') return undefined;
  const section = tree.entries.findIndex(({ key }) => key.text === 'stages');
  const { key, value: stages } = tree.entries[section] ?? {};
  const [before, after] = [earlierText, text].map((whole) => whole.match(/[^\n]*\n|[^\n]+/g) ?? []);
  // Only in block style do the lines say where a stage ends.
  if (stages?.kind !== 'map' || !/^stages: *\n$/.test(before[key.place.line - 1])) return undefined;
  const startsItsLine = (entry: MapEntry): boolean =>
    /^ *\w/.exec(before[lineOf(entry)])?.[0].length === entry.key.place.column;
  if (
    ![tree, stages].every(
      ({ entries, place }) =>
        entries.every(startsItsLine) &&
        place.column === entries[0]?.key.place.column &&
        place.line === entries[0].key.place.line,
    )
  )
    return undefined;

  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  // The part starts at a stage's first line that is unchanged, and ends before another.
  const first = stages.entries.findLastIndex((entry) => lineOf(entry) < head);
  const kept = stages.entries.filter((entry) => lineOf(entry) >= before.length - tail);
  const laterSections = tree.entries.slice(section + 1);
  const next = kept[0] ?? laterSections[0];
  const end = next ? lineOf(next) : before.length;
  if (first < 0 || end < before.length - tail) return undefined;
  const start = lineOf(stages.entries[first]);
  const growth = after.length - before.length;
  const part = after.slice(start, end + growth);
  const fresh = next && !part.at(-1)?.endsWith('\n') ? undefined : parseStages(part, key.place.file);
  if (!fresh) return undefined;

  const entries = [
    ...stages.entries.slice(0, first),
    ...shiftedEntries(fresh, start - 1),
    ...shiftedEntries(kept, growth),
  ];
  if (new Set(entries.map((entry) => entry.key.text)).size < entries.length) return undefined;
  const sections = [
    ...tree.entries.slice(0, section),
    { key, value: { ...stages, entries } },
    ...shiftedEntries(laterSections, growth),
  ];
  return { ...tree, entries: sections };
}
