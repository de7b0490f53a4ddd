/** The ways in which BLEU cuts plain text into tokens. Each gives the tokens of sacreBLEU's tokenizer of that name. */
import { collapseWhitespace, isBlank, splitWords } from '../io/words.js';

export type BleuTokenizer = keyof typeof bleuTokenizers;

export const bleuTokenizers = {
  '13a': (line: string): string[] => splitAsciiPunctuation(` ${unescaped(line.replaceAll('<skipped>', ''))} `),
  intl: splitUnicodePunctuation,
  char: (line: string): string[] => [...splitWords(line).join('')],
  zh: (line: string): string[] => splitAsciiPunctuation(collapseWhitespace(line).replace(CHINESE, ' $& ')),
  none: splitWords,
};

/**
 * CJK ideographs, radicals, strokes and punctuation, Bopomofo and full-width forms. sacreBLEU means to add the
 * ideographs above U+FFFF, but its range really covers U+2001 to U+2A6D, and published scores depend on that.
 */
const CHINESE = new RegExp(
  '[\\u2001-\\u2a6d\\u2e80-\\u2fdf\\u2ff0-\\u303f\\u3100-\\u312f\\u31a0-\\u31ef\\u3200-\\u4db5\\u4e00-\\u9fbb' +
    '\\uf900-\\ufa2d\\ufa30-\\ufa6a\\ufa70-\\ufad9\\ufe10-\\ufe1f\\ufe30-\\ufe4f\\uff00-\\uffef]',
  'g',
);

/** The order matters: `&amp;lt;` becomes `<`, while `&amp;quot;` stays `&quot;`. */
function unescaped(line: string): string {
  if (!line.includes('&')) return line;
  return line.replaceAll('&quot;', '"').replaceAll('&amp;', '&').replaceAll('&lt;', '<').replaceAll('&gt;', '>');
}

/** The rules of NIST's mteval-v13a. Apostrophes and hyphens stay in words, and periods and commas in numbers. */
function splitAsciiPunctuation(line: string): string[] {
  return splitWords(
    line
      .replace(/[!"#$%&()*+/:;<=>?@[\\\]^_`{|}~]/g, ' $& ')
      .replace(/(\D)([.,])/g, '$1 $2 ')
      .replace(/([.,])(\D)/g, ' $1 $2')
      .replace(/(\d)-/g, '$1 - '),
  );
}

/** The rules of mteval-v14. Punctuation stays between a number and another, or the end of the line. */
function splitUnicodePunctuation(line: string): string[] {
  // Space at the start of a line parts a mark from the number after it; space at the end counts for nothing.
  const indent = isBlank(line.charAt(0)) ? ' ' : '';
  return splitWords(
    (indent + collapseWhitespace(line))
      .replace(/(\P{N})(\p{P})/gu, '$1 $2 ')
      .replace(/(\p{P})(\P{N})/gu, ' $1 $2')
      .replace(/\p{S}/gu, ' $& '),
  );
}
