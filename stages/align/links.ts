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

const LINK = /^(\d{1,6})([-pP?])(\d{1,6})$/;

export function formatLinks(links: readonly Link[]): string {
  return links.map(({ source, target }) => `${source}-${target}`).join(' ');
}

/** `place` names the file and line, for errors. */
export function parseLinks(line: string, place: string): Link[] {
  return splitWords(line).map((text) => {
    const match = LINK.exec(text);
    if (!match) throw new InputError(`${place}: "${text.slice(0, 40)}" is not a link such as 3-4.`);
    return { source: Number(match[1]), target: Number(match[3]), possible: match[2] !== '-' };
  });
}
