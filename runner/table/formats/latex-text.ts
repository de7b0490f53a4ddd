/** Any text as LaTeX that prints it, under any engine and font encoding, with no package. */
import { codePoint, oneLine } from '../wording.js';

/** pdfLaTeX stops at a character that it has no font for, so there such text shows as its code points. */
export const UNICODE_MACRO = '\\providecommand{\\unicodetext}[2]{\\ifdefined\\Umathchar #1\\else\\texttt{#2}\\fi}';

const GREEK =
  'αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau ' +
  'υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega';
const SYMBOLS = `${GREEK} ±pm ×times ↓downarrow →rightarrow ←leftarrow ↔leftrightarrow ≤leq ≥geq ∞infty`;

const SPECIALS = new Map<string, string>([
  ...[...'#$%&_{}'].map((character): [string, string] => [character, `\\${character}`]),
  // At the start of a row, these would be read as options of the line break before it.
  ...[...'[*'].map((character): [string, string] => [character, `{${character}}`]),
  ...SYMBOLS.split(' ').map((pair): [string, string] => [pair[0], `$\\${pair.slice(1)}$`]),
  ['\\', '\\textbackslash{}'],
  ['~', '\\textasciitilde{}'],
  ['^', '\\textasciicircum{}'],
  ['<', '\\textless{}'],
  ['>', '\\textgreater{}'],
  // A signature may break after each of its fields.
  ['|', '\\textbar\\allowbreak{}'],
  ['"', '\\texttt{\\char34}'],
  ['`', '\\textasciigrave{}'],
  ['†', '$^\\dagger$'],
]);

/** Whether pdfLaTeX can set it even in its default font encoding, which lacks ð, þ, ą and their like. */
function isCommon(character: string): boolean {
  if (/[ -~ßæÆøØœŒłŁ–—‘’“”…]/.test(character)) return true;
  return character <= '\u017f' && /^[a-z][\u0300-\u0308\u030a-\u030c\u0327]$/i.test(character.normalize('NFD'));
}

const isKnown = (character: string): boolean => SPECIALS.has(character) || isCommon(character);

/** A word stays whole, so that its letters join and a Greek word is not taken for symbols. */
function foreignWord(word: string): string {
  const characters = [...word];
  if (characters.every(isKnown)) return characters.map((character) => SPECIALS.get(character) ?? character).join('');
  return `\\unicodetext{${word}}{${characters.map((character) => `U+${codePoint(character)}`).join(' ')}}`;
}

export function latexText(text: string): string {
  return oneLine(text.normalize())
    .replace(/[^ -~]+|[ -~]/gu, foreignWord)
    .replace(/([-',])(?=\1)/g, '$1{}');
}

/** In characters, at its longest: as pdfLaTeX prints it. */
export function printedLength(text: string): number {
  return latexText(text)
    .replace(/\\unicodetext\{[^}]*\}|[{}$]/g, '')
    .replace(/\\(?:[a-zA-Z]+|.)/g, 'x').length;
}
