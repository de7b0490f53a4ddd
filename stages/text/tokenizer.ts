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
    splitCommas,
    splitApostrophes(base, letter),
    (text) => text.replace(/ {2,}/g, ' ').replace(/^ | $/g, ''),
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
  const symbol = `[^${letter}\\p{Nd} .'\`,\\-]`;
  const strayMark = `\\p{Script=Inherited}(?<![${letter}\\p{Nd}].)`;
  return replacing(`${symbol}|${strayMark}`, ' $& ');
}

function splitHyphens(letter: string): Step {
  return onlyWith('-', replacing(`-(?<=[${letter}\\p{Nd}].)(?=[${letter}\\p{Nd}])`, ' @-@ '));
}

/** A comma stays only inside a number. */
const splitCommas = onlyWith(
  ',',
  replacing('(\\P{N}),', '$1 , '),
  replacing(',(\\P{N})', ' , $1'),
  replacing(',$(?<=\\p{N},)', ' , '),
);

/**
 * English keeps an inner apostrophe with what follows ("it 's"), French and Italian with what precedes ("l' eau").
 * Each rule consumes the characters on both sides, so their order decides runs such as "rock'n'roll".
 */
function splitApostrophes(language: string, letter: string): Step {
  const other = `[^${letter}]`;
  const between = (left: string, right: string, spaced: string): Step =>
    replacing(`(${left})'(${right})`, `$1${spaced}$2`);
  const english = language === 'en';
  if (!english && language !== 'fr' && language !== 'it') return replacing(/'/g, " ' ");
  return onlyWith(
    "'",
    between(other, other, " ' "),
    between(english ? `[^${letter}\\p{N}]` : other, letter, " ' "),
    between(letter, other, " ' "),
    between(letter, letter, english ? " '" : "' "),
    ...(english ? [between('\\p{N}', 's', " '")] : []),
  );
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
