/** Finds the sentences in a line. In doubt it does not cut, since half a sentence translates worse than two. */
import { abbreviationsOf } from './abbreviations.js';

/** A word, the marks that may end a sentence, and any closing quotes; before what may start the next. */
const ENDING = /^[\p{Ps}\p{Pi}"'¿¡]*(.*?)(?<![.?!।])([.?!।]+)[\p{Pe}\p{Pi}\p{Pf}"']*$/u;
const BEGINNING = /^[\p{Ps}\p{Pi}\p{Pf}"'¿¡]*[\p{Lu}\p{Lo}]/u;
/** A letter or a small number alone, as in initials and ordinals, or a word with a period in it, as in "U.S". */
const SHORT_FORM = /^(\p{L}|\d{1,2})$|\./u;
/** Chinese and Japanese leave no space after these. */
const AFTER_WIDE_STOP = /(?<=[。？！][\p{Pe}\p{Pf}]?)(?=[\p{L}\p{Ps}\p{Pi}])/u;

export function createSentenceSplitter(language: string): (line: string) => string[] {
  const abbreviations = new Set(abbreviationsOf(language).always);
  const endsSentence = (word: string): boolean => {
    const [, stem, marks] = ENDING.exec(word) ?? [];
    if (marks !== '.') return marks !== undefined && !marks.endsWith('..');
    return !SHORT_FORM.test(stem) && !abbreviations.has(stem);
  };
  return (line) => {
    const sentences: string[] = [];
    let start = 0;
    let previous = '';
    for (const { 0: word, index } of line.matchAll(/\S+/g)) {
      if (BEGINNING.test(word) && endsSentence(previous)) {
        sentences.push(line.slice(start, index).trimEnd());
        start = index;
      }
      previous = word;
    }
    return [...sentences, line.slice(start)].flatMap((part) => part.split(AFTER_WIDE_STOP));
  };
}
