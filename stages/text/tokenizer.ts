/** Splits punctuation from words by the conventions of Moses, giving the same text as sacremoses. */
import { collapseWhitespace, trimWhitespace } from '../io/words.js';
import { type Abbreviations, abbreviationsOf } from './abbreviations.js';
import { baseLanguage } from './language.js';
import { escapeXml } from './xml-escapes.js';

export interface TokenizerOptions {
  readonly lowercase?: boolean;
  /** Writes & | < > ' " [ ] as XML entities. */
  readonly escape?: boolean;
  /** Splits "well-known" into "well @-@ known". */
  readonly splitHyphens?: boolean;
  /** Replaces the language's built-in list. */
  readonly abbreviations?: Abbreviations;
}

type Step = (text: string) => string;

export function createTokenizer(language: string, options: TokenizerOptions = {}): (line: string) => string {
  const base = baseLanguage(language);
  const letter = letterClass(base);
  const steps: Step[] = [
    tidy,
    isolateSymbols(letter),
    ...(options.splitHyphens ? [splitHyphens(letter)] : []),
    onlyWith('..', replacing(/\.{2,}/g, ' $& ')),
    splitCommas(),
    splitApostrophes(base, letter),
    (text) => trimWhitespace(text.replace(/ {2,}/g, ' ')),
    splitPeriods(options.abbreviations ?? abbreviationsOf(base), letter),
    // The spaces that this leaves over are in sacremoses' output too.
    (text) => (text.endsWith(".'") ? `${text.slice(0, -2)} . ' ` : text),
    ...(options.escape ? [escapeXml] : []),
    ...(options.lowercase ? [(text: string) => text.toLowerCase()] : []),
  ];
  return (line) => steps.reduce((text, step) => step(text), line);
}

function replacing(pattern: RegExp | string, replacement: string): Step {
  const regExp = new RegExp(pattern, typeof pattern === 'string' ? 'gv' : undefined);
  return (text) => text.replace(regExp, replacement);
}

/** Runs the steps only on a text that has the mark, which is far quicker to find than their patterns. */
function onlyWith(mark: string, ...steps: Step[]): Step {
  return (text) => (text.includes(mark) ? steps.reduce((result, step) => step(result), text) : text);
}

/** Combining marks count as letters. A Han or Hangul character stands alone, except in its own languages. */
function letterClass(language: string): string {
  const han = language === 'zh' || language === 'ja' ? '' : '\\p{Script=Han}';
  const hangul = language === 'ko' ? '' : '\\p{Script=Hangul}';
  return `[[\\p{Alphabetic}\\p{M}]--[${han}${hangul}]]`;
}

const CONTROL = /[^ -\uffff]/g;

function tidy(line: string): string {
  return trimWhitespace(collapseWhitespace(line).replace(CONTROL, ''));
}

/** A mark that follows no letter, such as the selector after an emoji, is a symbol like any other. */
function isolateSymbols(letter: string): Step {
  const inWord = `[${letter}\\p{Nd}]`;
  // The first class only passes quickly over the most common characters.
  return replacing(`[^a-zA-Z0-9 .'\`,\\-](?:(?<!${inWord})|(?<=\\p{Script=Inherited})(?<!${inWord}.))`, ' $& ');
}

function splitHyphens(letter: string): Step {
  return onlyWith('-', replacing(`-(?<=[${letter}\\p{Nd}].)(?=[${letter}\\p{Nd}])`, ' @-@ '));
}

/** A comma stays only inside a number. */
function splitCommas(): Step {
  const endingNumber = replacing(/,$(?<=\p{N},)/gu, ' , ');
  return onlyWith(',', respacing('\\P{N}', ',', '', ' , '), respacing('', ',', '\\P{N}', ' , '), endingNumber);
}

/** English keeps an inner apostrophe with what follows ("it 's"), French and Italian with what precedes ("l' eau"). */
function splitApostrophes(language: string, letter: string): Step {
  const other = `[^${letter}]`;
  const english = language === 'en';
  if (!english && language !== 'fr' && language !== 'it') return replacing(/'/g, " ' ");
  return onlyWith(
    "'",
    respacing(other, "'", other, " ' "),
    respacing(english ? `[^${letter}\\p{N}]` : other, "'", letter, " ' "),
    respacing(letter, "'", other, " ' "),
    respacing(letter, "'", letter, english ? " '" : "' "),
    ...(english ? [respacing('\\p{N}', "'", 's', " '")] : []),
  );
}

/**
 * Rewrites a mark that stands between two classes of character. As in Moses, a character serves one match at most,
 * so "rock'n'roll" is split only once. Looking for the mark first is several times quicker than for its neighbour.
 */
function respacing(left: string, mark: string, right: string, spaced: string): Step {
  const pattern = new RegExp(`${mark}(?<=(${left})${mark})(?=(${right}))`, 'gv');
  return (text) => {
    let result = '';
    let copied = 0;
    let taken = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (match.index - match[1].length < taken) continue;
      result += text.slice(copied, match.index) + spaced;
      copied = match.index + 1;
      taken = copied + match[2].length;
    }
    return result + text.slice(copied);
  };
}

/** Splits the period from the end of a word, unless the word is an abbreviation or the sentence goes on. */
function splitPeriods(abbreviations: Abbreviations, letter: string): Step {
  const always = new Set(abbreviations.always);
  const beforeNumbers = new Set(abbreviations.beforeNumbers);
  const hasLetter = new RegExp(letter, 'v');
  const keepsPeriod = (stem: string, next: string): boolean =>
    stem === '' ||
    stem.endsWith('.') ||
    (stem.includes('.') && hasLetter.test(stem)) ||
    /^\p{Lowercase}/u.test(next) ||
    (beforeNumbers.has(stem) ? /^[0-9]/.test(next) : always.has(stem));

  return (text) =>
    text.replace(/\.(?= |$)/g, (_, at: number) => {
      const stem = text.slice(text.lastIndexOf(' ', at) + 1, at);
      return keepsPeriod(stem, text.slice(at + 2, at + 4)) ? '.' : ' .';
    });
}
