/** Finds listed words, such as pronouns, names or terms, in text. Letter case never counts. */
import { InputError } from '../../runner/stage.js';
import { isBlank, type ReadOptions, readLines } from '../io/lines.js';
import { collapseWhitespace, WHITESPACE } from '../io/words.js';

/** An abbreviation such as "i.e.", a run of letters and digits, or any other single character but a space. */
const UNIT = new RegExp(`(?:\\p{L}\\.){2,}|[\\p{L}\\p{M}\\p{N}]+|[^${WHITESPACE}]`, 'gu');
/** A quick test for most tokens that cannot hold a shorter word. */
const ONE_UNIT = /^(?:[a-z]+|.)$/;
const NOT_ASCII = /[\x80-\uffff]/;

/** The form in which words are compared. */
export function foldWord(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return text.normalize().toLowerCase().replaceAll('’', "'");
}

/** An entry of a list, and the units of a text that spell it. */
type Occurrence = Readonly<Record<'position' | 'first' | 'last', number>>;

export class WordList {
  /** Folded and distinct, in the order given. */
  readonly words: readonly string[];
  readonly #positions: ReadonlyMap<string, number>;
  /** The entries that start with each unit, longest first. */
  readonly #byFirstUnit = new Map<string, { position: number; units: string[] }[]>();

  constructor(words: readonly string[]) {
    this.words = [...new Set(words.filter((word) => !isBlank(word)).map((word) => foldWord(collapseWhitespace(word))))];
    this.#positions = new Map(this.words.map((word, position) => [word, position]));
    const entries = this.words.map((word, position) => ({ position, units: unitsOf(word) }));
    for (const entry of entries.sort((a, b) => b.units.length - a.units.length)) {
      const siblings = this.#byFirstUnit.get(entry.units[0]);
      if (siblings) siblings.push(entry);
      else this.#byFirstUnit.set(entry.units[0], [entry]);
    }
  }

  /** The position in `words` of the first listed word in a folded token, or -1. A tokenizer may leave "I." whole. */
  positionOf(token: string): number {
    return this.#positions.get(token) ?? (ONE_UNIT.test(token) ? -1 : (this.findIn(token)[0] ?? -1));
  }

  /** The position in `words` of each occurrence in plain text: "It's" holds "it", while "bit" and "its" do not. */
  findIn(text: string): number[] {
    return this.#occurrences(unitsOf(foldWord(text))).map(({ position }) => position);
  }

  /** Where each of those occurrences starts and ends, in text that is folded already. */
  spansIn(folded: string): { start: number; end: number }[] {
    const units = [...folded.matchAll(UNIT)];
    return this.#occurrences(units.map(([unit]) => unit)).map(({ first, last }) => ({
      start: units[first].index,
      end: units[last].index + units[last][0].length,
    }));
  }

  #occurrences(units: readonly string[]): Occurrence[] {
    const found: Occurrence[] = [];
    for (let at = 0; at < units.length; ) {
      const entries = this.#byFirstUnit.get(units[at]);
      const entry = entries?.find((candidate) => candidate.units.every((unit, offset) => unit === units[at + offset]));
      if (entry) found.push({ position: entry.position, first: at, last: at + entry.units.length - 1 });
      at += entry?.units.length ?? 1;
    }
    return found;
  }
}

/** The list that a stage was given: its `word_list` file if it has one, or else its `words` setting. */
export async function loadWordList(
  path: string | undefined,
  setting: readonly string[],
  options: ReadOptions,
): Promise<WordList> {
  const lines = path === undefined ? setting : await readLines(path, options);
  const place = (index: number): string => (path === undefined ? '`words`' : `${path}:${index + 1}`);
  const row = lines.findIndex((line) => /[\t,;]/.test(line.trim()) && /\p{L}/u.test(line));
  if (row >= 0) {
    throw new InputError(`${place(row)}: "${lines[row]}" has a tab, comma or semicolon. Give each word on its own.`);
  }
  // Some programs quote every cell of a column that they export.
  const list = new WordList(lines.map((line) => line.trim().replace(/^"(.*)"$/, '$1')));
  if (list.words.length === 0) throw new InputError(`${path ?? '`words`'} lists no word.`);
  return list;
}

function unitsOf(text: string): string[] {
  return text.match(UNIT) ?? [];
}
