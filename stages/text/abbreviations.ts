/** Words that keep a following period, since it does not end the sentence. */
import { type ReadOptions, readLines, splitWords } from '../io/lines.js';

export interface Abbreviations {
  readonly always: readonly string[];
  /** These keep their period only before a digit: "No. 5", but "No. Never." */
  readonly beforeNumbers: readonly string[];
}

const CAPITALS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
const LETTERS = [...CAPITALS, ...CAPITALS.map((letter) => letter.toLowerCase())];
/** German writes ordinal numbers with a period: "am 3. Mai". Larger numbers are more often years that end a sentence. */
const ORDINALS = Array.from({ length: 99 }, (_, index) => String(index + 1));
const ROMAN = splitWords('II III IV VI VII VIII IX XI XII XIII XIV XV XVI XVII XVIII XIX XX');

const BUILT_IN: Readonly<Record<string, Abbreviations>> = {
  en: {
    always: [
      ...CAPITALS,
      ...splitWords(`
        Mr Mrs Ms Messrs Mme Mlle Dr DR Drs Prof Rev Hon St Sr Bros
        Gov Sen Sens Rep Reps Gen Col Maj Capt Lt Sgt Cpl Pvt Pfc Adm Brig Supt Insp
        Jan Feb Mar Apr Jun Jul Aug Sep Oct Nov Dec
        Corp Nos Nr Rs v vs`),
    ],
    beforeNumbers: ['No', 'Art', 'pp'],
  },
  de: {
    always: [
      ...LETTERS,
      ...ORDINALS,
      ...ROMAN,
      ...splitWords(`
        Dr Prof St Mr Mrs Maj sen jun Co Corp Ltd Bros Nr Art Mio Mrd Chr
        bzw ca Ca vs etc evtl ggf usw vgl sog bzgl inkl zzgl`),
    ],
    beforeNumbers: [],
  },
  fr: {
    always: [
      ...LETTERS.filter((letter) => letter !== 'a'),
      ...splitWords('MM art av apr cf chap env etc ex fig pp sec vol'),
    ],
    beforeNumbers: [],
  },
  cs: {
    always: [
      ...splitWords(`
        Bc Mgr Ing MUDr JUDr PhDr RNDr doc prof Dr dr sv
        např tzv tj tzn resp popř atd apod aj mj č čl odst písm str r s p m vs tis mld`),
    ],
    beforeNumbers: [],
  },
  hi: {
    // Titles, and the names of Latin letters, with which initials are written.
    always: splitWords(`
      डॉ डा श्री
      ए बी सी डी ई एफ जी एच आई जे के एल एम एन ओ पी क्यू आर एस टी यू वी डब्ल्यू एक्स वाई जेड`),
    beforeNumbers: [],
  },
};

export function hasAbbreviations(language: string): boolean {
  return Object.hasOwn(BUILT_IN, language);
}

/** A language with no list of its own gets the English one, as in Moses. */
export function abbreviationsOf(language: string): Abbreviations {
  return BUILT_IN[hasAbbreviations(language) ? language : 'en'];
}

/** Reads a list in the format of Moses' nonbreaking prefixes. A period typed after a word is ignored. */
export async function readAbbreviations(path: string, options?: ReadOptions): Promise<Abbreviations> {
  const always: string[] = [];
  const beforeNumbers: string[] = [];
  for (const line of await readLines(path, options)) {
    const [word, ...rest] = splitWords(line);
    if (word === undefined || word.startsWith('#')) continue;
    // An entry of several words can never equal one token.
    if (rest.length > 0 && !rest[0].startsWith('#')) continue;
    (rest.includes('#NUMERIC_ONLY#') ? beforeNumbers : always).push(word.replace(/\.$/, ''));
  }
  return { always, beforeNumbers };
}
