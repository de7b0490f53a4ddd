/**
 * The SGML of WMT's test sets until 2020, and IWSLT's XML of the same shape: one file for each side. These files hold
 * bare & and <, so an XML parser would refuse them or lose text.
 */
import { decodeXML } from 'entities/decode';
import { InputError } from '../../../runner/stage.js';
import { type ReadOptions, readLines } from '../../io/lines.js';
import { unwrap } from './xml.js';

export interface Segment {
  readonly text: string;
  readonly document: string;
  /** Its document and number, which the other side's file has too. */
  readonly key: string;
  readonly line: number;
}

const PARTS = /<!--.*?-->|<(doc|refset|tstset)(\s[^>]*)>|<seg(\s[^>]*?)?(?:\/>|>(.*?)(<\/seg\s*>|(?=<seg[\s>])|$))/gis;
const SET_WITHOUT_END = /<(srcset|refset|tstset)[\s>](?!.*<\/\1\s*>)/is;

/** `system` picks one of several references or system outputs in the file; `setting` is how the user names it. */
export async function readSegments(
  path: string,
  system: string | undefined,
  setting: string,
  options: ReadOptions,
): Promise<Segment[]> {
  const lines = await readLines(path, options);
  const content = lines.join('\n');
  const lineAt = lineCounter(content);
  const bySystem = new Map<string, Segment[]>();
  let [setSystem, currentSystem, document, position] = ['', '', '', 0];
  for (const { 0: whole, 1: tag, 2: tagAttributes, 3: attributes, 4: text, 5: end, index } of content.matchAll(PARTS)) {
    if (whole.startsWith('<!--')) continue;
    if (tag) {
      const named = attribute(tagAttributes, 'sysid') ?? attribute(tagAttributes, 'refid');
      if (tag.toLowerCase() !== 'doc') setSystem = named ?? '';
      [currentSystem, document, position] = [named ?? setSystem, attribute(tagAttributes, 'docid') ?? '', 0];
      continue;
    }
    const line = lineAt(index);
    if (end === '') throw new InputError(`${path}:${line}: this <seg> is never closed.`);
    position++;
    const key = `segment ${attribute(attributes, 'id') ?? position} of document "${document}"`;
    if (!bySystem.has(currentSystem)) bySystem.set(currentSystem, []);
    bySystem.get(currentSystem)?.push({ text: decode(unwrap(text ?? '')), document, key, line });
  }
  const unclosed = SET_WITHOUT_END.exec(content);
  if (unclosed)
    throw new InputError(`${path}:${lines.length}: <${unclosed[1]}> is never closed; the file may be cut short.`);

  const chosen = [...bySystem.keys()].filter((name) => !system || name.toLowerCase() === system.toLowerCase());
  if (chosen.length === 1 || bySystem.size === 0) return bySystem.get(chosen[0]) ?? [];
  const choices = [...bySystem.keys()].map((name) => `"${name}"`).join(', ');
  throw new InputError(`${path}: set \`${setting}\` to one of the systems that it holds: ${choices}.`);
}

/** The target's segments in the order of the source's, since the two files may list their documents differently. */
export function matchSegments(
  source: readonly Segment[],
  target: readonly Segment[],
  paths: readonly string[],
): Segment[] {
  const unmatched = new Map<string, Segment[]>();
  for (const segment of target) unmatched.set(segment.key, [...(unmatched.get(segment.key) ?? []), segment]);
  const lacking = ({ key, line }: Segment, side: number): never => {
    const counts = `They have ${[source, target][side].length} and ${[target, source][side].length} segments.`;
    throw new InputError(`${paths[side]}:${line}: ${key} is not in ${paths[1 - side]}. ${counts}`);
  };
  const matched = source.map((segment) => unmatched.get(segment.key)?.shift() ?? lacking(segment, 0));
  for (const [extra] of unmatched.values()) if (extra) lacking(extra, 1);
  return matched;
}

function attribute(attributes: string | undefined, name: string): string | undefined {
  const match = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|(\\S+))`, 'i').exec(attributes ?? '');
  return match ? decodeXML(match[1] ?? match[2] ?? match[3]).trim() : undefined;
}

function decode(text: string): string {
  return text
    .split(/<!\[CDATA\[(.*?)\]\]>/s)
    .map((part, index) => (index % 2 === 0 ? decodeXML(part) : part))
    .join('');
}

/** Gives the line of each offset, asked for in rising order. */
function lineCounter(content: string): (offset: number) => number {
  let line = 1;
  let end = content.indexOf('\n');
  return (offset) => {
    for (; end >= 0 && end < offset; end = content.indexOf('\n', end + 1)) line++;
    return line;
  };
}
