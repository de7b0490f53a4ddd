/** Word alignments as text, in the Pharaoh format: `0-0 1-2` links source word 1 with target word 2. */
import { InputError } from '../../runner/stage.js';
import { splitWords } from '../io/words.js';

/** Positions count from 0. */
export interface Link {
  readonly source: number;
  readonly target: number;
  /** In a gold alignment, a link that is allowed but not required: `1p2` or `1?2`. */
  readonly possible?: boolean;
}

const MOST_DIGITS = 6;
const LINK = new RegExp(`^(\\d{1,${MOST_DIGITS}})([-pP?])(\\d{1,${MOST_DIGITS}})$`);
const ZERO = 0x30;

export function formatLinks(links: readonly Link[]): string {
  return links.map(({ source, target }) => `${source}-${target}`).join(' ');
}

/** Reads the form that aligners write, with no string for each link. Gives nothing for any other. */
function parsePlainLinks(line: string): Link[] | undefined {
  const links: Link[] = [];
  let at = 0;
  const position = (): number => {
    const start = at;
    let value = 0;
    for (; at < line.length; at++) {
      const digit = line.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) break;
      value = 10 * value + digit;
    }
    return at > start && at - start <= MOST_DIGITS ? value : -1;
  };
  while (at < line.length) {
    const source = position();
    if (source < 0 || line[at++] !== '-') return undefined;
    const target = position();
    if (target < 0 || (at < line.length && line[at++] !== ' ')) return undefined;
    links.push({ source, target, possible: false });
  }
  return links;
}

/** `place` names the file and line, for errors. */
export function parseLinks(line: string, place: string): Link[] {
  return (
    parsePlainLinks(line) ??
    splitWords(line).map((text) => {
      const match = LINK.exec(text);
      if (!match) throw new InputError(`${place}: "${text.slice(0, 40)}" is not a link such as 3-4.`);
      return { source: Number(match[1]), target: Number(match[3]), possible: match[2] !== '-' };
    })
  );
}
