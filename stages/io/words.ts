/**
 * The one whitespace rule: Unicode's white space and U+001C to U+001F, as in Python, whose tools we must equal.
 * JavaScript's `\s` and `trim` differ on those four, on U+0085 and on U+FEFF.
 */

/** The inside of a character class. */
export const WHITESPACE = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';

const WORD = new RegExp(`[^${WHITESPACE}]+`, 'g');
const NOT_WHITESPACE = new RegExp(`[^${WHITESPACE}]`);
const UNCOLLAPSED = new RegExp(`[[${WHITESPACE}]--[ ]]|  |^ | $`, 'v');

export function splitWords(line: string): string[] {
  return line.match(WORD) ?? [];
}

export function isBlank(line: string): boolean {
  return !NOT_WHITESPACE.test(line);
}

/** The line's words, with one space between each two. */
export function collapseWhitespace(line: string): string {
  return UNCOLLAPSED.test(line) ? splitWords(line).join(' ') : line;
}

export function trimWhitespace(line: string): string {
  let start = 0;
  let end = line.length;
  while (start < end && isWhitespace(line.charCodeAt(start))) start++;
  while (end > start && isWhitespace(line.charCodeAt(end - 1))) end--;
  return line.slice(start, end);
}

/** `splitWords(line).length`, without making the words. */
export function wordCount(line: string): number {
  let count = 0;
  let inWord = false;
  for (let at = 0; at < line.length; at++) {
    const space = isWhitespace(line.charCodeAt(at));
    if (!space && !inWord) count++;
    inWord = !space;
  }
  return count;
}

function isWhitespace(code: number): boolean {
  return code === 0x20 || ((code < 0x20 || code >= 0x85) && isBlank(String.fromCharCode(code)));
}
