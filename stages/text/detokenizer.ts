/** Puts tokens back together by the conventions of Moses, giving the same text as sacremoses. */
import { collapseWhitespace } from '../io/words.js';
import { baseLanguage } from './language.js';
import { unescapeXml } from './xml-escapes.js';

export interface DetokenizerOptions {
  /** Turns the tokenizer's XML entities back into characters. Default: true. */
  readonly unescape?: boolean;
  /** Also attaches the marks that Moses leaves standing alone: ” ’ … and the Devanagari danda. */
  readonly typographic?: boolean;
}

/** The neighbour that a token is written against, with no space between. `apart` insists on a space before it. */
type Side = 'left' | 'right' | 'both' | 'neither' | 'apart';

const SPACE = 0x20;
const APOSTROPHE = 0x27;

const OPENING = /^[\p{Sc}([{¿¡]+$/u;
const CLOSING = /^[,.?!:;\\%}\])]+$/;
const SPACED_IN_FRENCH = /^[?!:;\\%]$/;
const QUOTE = /^['"„“`]+$/;
const TYPOGRAPHIC_CLOSING = /^[”…।॥]$/;
const ENGLISH_CLITIC = /^(?:s|t|d|m|re|ve|ll)$/i;
const STARTS_WITH_LETTER = /^\p{Alphabetic}/u;
const APOSTROPHE_THEN_LETTER = /^'\p{Alphabetic}/u;
const LETTER_THEN_APOSTROPHE = /\p{Alphabetic}'$/u;
const ELIDING_LANGUAGES = ['fr', 'it', 'ga'];

/** The blocks of Chinese, Japanese and Korean script, with their punctuation. */
const CJK =
  '[\\u1100-\\u11ff\\u2e80-\\ua4cf\\ua840-\\ua87f\\uac00-\\ud7af\\uf900-\\ufaff\\ufe30-\\ufe4f\\uff65-\\uffdc' +
  '\\u{17000}-\\u{18aff}\\u{1b000}-\\u{1b12f}\\u{1b170}-\\u{1b2ff}\\u{20000}-\\u{2ffff}]';
const STARTS_WITH_CJK = new RegExp(`^${CJK}`, 'u');
const ENDS_WITH_CJK = new RegExp(`${CJK}$`, 'u');

export function createDetokenizer(language: string, options: DetokenizerOptions = {}): (line: string) => string {
  const base = baseLanguage(language);
  const elides = ELIDING_LANGUAGES.includes(base);

  function sideOf(token: string, previous: string, next: string, openQuotes: Set<string>): Side {
    if (base !== 'ko' && STARTS_WITH_CJK.test(token)) return ENDS_WITH_CJK.test(previous) ? 'left' : 'neither';
    if (OPENING.test(token)) return 'right';
    if (CLOSING.test(token)) return base === 'fr' && SPACED_IN_FRENCH.test(token) ? 'apart' : 'left';
    if (base === 'en' && APOSTROPHE_THEN_LETTER.test(token)) return 'left';
    if (elides && LETTER_THEN_APOSTROPHE.test(token) && STARTS_WITH_LETTER.test(next)) return 'right';
    if (QUOTE.test(token)) return sideOfQuote(token, previous, openQuotes);
    if (!options.typographic) return 'neither';
    if (token === '’') return (base === 'en' ? ENGLISH_CLITIC : STARTS_WITH_LETTER).test(next) ? 'both' : 'left';
    if (token === '”') openQuotes.delete('"');
    return TYPOGRAPHIC_CLOSING.test(token) ? 'left' : 'neither';
  }

  /** Quotes of one kind open and close in turn, but for the Czech ones, whose shape tells. */
  function sideOfQuote(token: string, previous: string, openQuotes: Set<string>): Side {
    const kind = /^[„“]+$/.test(token) ? '"' : token;
    const closes = base === 'cs' && (token === '„' || token === '“') ? token === '“' : openQuotes.has(kind);
    const possessive = base === 'en' && token === "'" && previous.endsWith('s');
    if (closes || possessive) {
      openQuotes.delete(kind);
      return 'left';
    }
    openQuotes.add(kind);
    return 'right';
  }

  /** Copies the tokens, which one space divides, leaving out the spaces that go. */
  function closeUp(text: string): string {
    const openQuotes = new Set<string>();
    let result = '';
    let copied = 0;
    let attached = false;
    for (let start = 0, previous = 0, end = 0; start < text.length; previous = start, start = end + 1) {
      end = endOfToken(text, start);
      let side: Side = 'neither';
      if (!isPlainWord(text, start, end)) {
        const before = text.slice(previous, Math.max(0, start - 1));
        side = sideOf(text.slice(start, end), before, text.slice(end + 1, endOfToken(text, end + 1)), openQuotes);
      }
      if (start > 0 && (side === 'left' || side === 'both' || (attached && side !== 'apart'))) {
        result += text.slice(copied, start - 1);
        copied = start;
      }
      attached = side === 'right' || side === 'both';
    }
    return result + text.slice(copied);
  }

  return (line) => {
    let text = collapseWhitespace(line);
    if (text.includes('@-@')) text = collapseWhitespace(` ${text} `.replaceAll(' @-@ ', '-'));
    return closeUp((options.unescape ?? true) ? unescapeXml(text) : text);
  };
}

function endOfToken(text: string, start: number): number {
  let end = start;
  while (end < text.length && text.charCodeAt(end) !== SPACE) end++;
  return end;
}

/** A quick test that passes most tokens, to which no rule applies: they begin with a Latin letter. */
function isPlainWord(text: string, start: number, end: number): boolean {
  const first = text.charCodeAt(start);
  const lowerCased = first | 0x20;
  const isLatin = (lowerCased >= 0x61 && lowerCased <= 0x7a) || (first >= 0xc0 && first <= 0x24f);
  return isLatin && text.charCodeAt(end - 1) !== APOSTROPHE;
}
