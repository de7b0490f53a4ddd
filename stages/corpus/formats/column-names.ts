/** What the names in a table's header say about its columns. */
import { splitWords } from '../../io/words.js';

/** The names that a column is known by when the user names none. */
export const USUAL_NAMES = {
  source: ['source', 'src', 'source text', 'source sentence'],
  target: ['target', 'tgt', 'trg', 'ref', 'reference', 'target text', 'target sentence'],
  documents: ['document', 'documents', 'doc', 'docid', 'doc id', 'document id'],
  labels: ['label', 'labels'],
} as const;

const ROW_NUMBERS = ['', 'id', 'index', 'no', 'no.', 'nr', 'nr.', '#', 'tuid', 'unnamed: 0'];
const OTHER_HEADINGS = ['text', 'sentence', 'original', 'translation', 'input', 'output', 'score'];

/** A name, whatever its case or padding and whether its words are joined by a space, - or _. */
export function nameKey(name: string): string {
  return splitWords(name.normalize('NFKC').toLowerCase().replace(/[-_]/g, ' ')).join(' ');
}

/** The columns that have a name or, failing that, have it as a part: `de` finds `translation.de`. */
export function findNamed(names: readonly string[], wanted: string): number[] {
  const key = nameKey(wanted);
  const where = (matches: (name: string) => boolean): number[] =>
    names.flatMap((name, index) => (matches(name) ? [index] : []));
  const exact = where((name) => nameKey(name) === key);
  return exact.length > 0 ? exact : where((name) => name.split('.').some((part) => nameKey(part) === key));
}

export function isRowNumber(name: string): boolean {
  return ROW_NUMBERS.includes(nameKey(name));
}

/** Whether a cell reads as a column's heading rather than as a sentence. */
export function isHeading(cell: string): boolean {
  const key = nameKey(cell).replace(/ ?\d$/, '');
  const known = [...Object.values(USUAL_NAMES).flat(), ...OTHER_HEADINGS, 'id'];
  return known.includes(key) || namesLanguage(cell);
}

/** True of "de", "EN-us", "German", "Deutsch", "text_fr" and "translation.hi", but not of the sentence "No". */
export function namesLanguage(name: string): boolean {
  const words = name.split(/[\s_.()]+/).filter((word) => word !== '' && !OTHER_HEADINGS.includes(nameKey(word)));
  const word = words.join('-');
  const code = /^([a-z]{2}|[A-Z]{2})(?:-[A-Za-z]{2}|-[A-Z][a-z]{3})?$/.exec(word)?.[1].toLowerCase();
  if (isRowNumber(name) || words.length > 2) return false;
  return code ? languages().codes.has(code) : languages().names.has(word.toLowerCase());
}

let known: { codes: Set<string>; names: Set<string> } | undefined;

/** The languages that have a code of two letters, and their names in themselves and in a few widely written ones. */
function languages(): { codes: Set<string>; names: Set<string> } {
  if (known) return known;
  const english = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const codes = letters.flatMap((first) => letters.map((second) => first + second)).filter((code) => english.of(code));
  const namers = ['en', 'de', 'fr', 'es'].map((code) => new Intl.DisplayNames(code, { type: 'language' }));
  const names = codes.flatMap((code) =>
    [...namers, new Intl.DisplayNames(code, { type: 'language' })].map((namer) => namer.of(code)),
  );
  known = { codes: new Set(codes), names: new Set(names.map((name) => String(name).toLowerCase())) };
  return known;
}
