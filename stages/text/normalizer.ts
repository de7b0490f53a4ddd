/** Gives one spelling to text that looks the same. */
import { collapseWhitespace } from '../io/words.js';

export interface NormalizerOptions {
  readonly unicode?: 'none' | 'nfc' | 'nfd' | 'nfkc' | 'nfkd';
  readonly hindi?: boolean;
  readonly lowercase?: boolean;
  readonly collapseWhitespace?: boolean;
}

export function createNormalizer(options: NormalizerOptions): (line: string) => string {
  const form = options.unicode === 'none' ? undefined : options.unicode?.toUpperCase();
  return (line) => {
    let text = options.lowercase ? line.toLowerCase() : line;
    if (form) text = text.normalize(form);
    // After the Unicode form, since NFC would put three of the nukta letters together again.
    if (options.hindi) text = normalizeHindi(text);
    return options.collapseWhitespace ? collapseWhitespace(text) : text;
  };
}

const HINDI_RULES: readonly (readonly [RegExp, string])[] = [
  [/\ufeff|\ufffe|\u2060|\u00ad|\u200c|\u200d/g, ''],
  [/[\u200b\u00a0]/g, ' '],
  [/[„“”]/g, '"'],
  [/[´‘‚’]/g, "'"],
  [/''/g, '"'],
  [/–/g, '-'],
  [/—/g, ' - '],
  [/…/g, '...'],
  [/\u0972/g, '\u090f'],
  [/\|/g, '\u0964'],
  [/([\u0900-\u097f]):/g, '$1\u0903'],
];
const NUKTA_LETTERS = /[\u0929\u0931\u0934\u0958-\u095f]/g;

/** The default normalization of Devanagari in the Indic NLP Library. */
function normalizeHindi(line: string): string {
  const text = HINDI_RULES.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), line);
  return text.replace(NUKTA_LETTERS, (letter) => letter.normalize('NFD'));
}
