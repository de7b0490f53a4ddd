/**
 * The one whitespace rule: Unicode's white space and U+001C to U+001F, as in Python, whose tools we must equal.
 * JavaScript's `\s` and `trim` differ on those four, on U+0085 and on U+FEFF.
 */

/** The inside of a character class. */
export const WHITESPACE = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';

const WORD = new RegExp(`[^${WHITESPACE}]+`, 'g');
const NOT_WHITESPACE = new RegExp(`[^${WHITESPACE}]`);

export function splitWords(line: string): string[] {
  return line.match(WORD) ?? [];
}

export function isBlank(line: string): boolean {
  return !NOT_WHITESPACE.test(line);
}

/** The line's words, with one space between each two. */
export function collapseWhitespace(line: string): string {
  return splitWords(line).join(' ');
}
