/** Seeded text that is dense in what tokenizers and BPE get wrong. */
import { Random } from '../../../stages/random.js';

const WORDS = `the a it Jones s t l eau qu Haus über Straße naïve čtyři Řeka Mr Dr No U.S e.g St etc A x II
  3 15 100 2014 3.5 1,000 ² ٣ भारत हिन्दी क़िला डॉ 中文 あ 한글 ΟΔΟΣ İ 😀`.split(/\s+/);
const MARKS = [...`..,,''--"\`()[]{}!?:;%$€&|<>@#/\\„“”’«»…–।¿`, '...', '&amp;', '@-@'];
const GAPS = [' ', ' ', ' ', ' ', '', '', '', '  '];
const ODD_GAPS = ['\t', '\xa0', '\u2028', '\x85', '\x1f', '\x01', '\u200b', '\ufeff'];

export function awkwardLines(count: number, seed: number): string[] {
  const random = new Random(seed, 'awkward');
  const part = (): string =>
    random.pick(random.float() < 0.6 ? WORDS : MARKS) + random.pick(random.float() < 0.03 ? ODD_GAPS : GAPS);
  return Array.from(
    { length: count },
    () => random.pick(GAPS) + Array.from({ length: random.below(12) }, part).join(''),
  );
}

/** Words of few letters, so that counts tie and pairs overlap. U+FF41 and the emoji sort differently in UTF-16. */
export function repetitiveLines(count: number, seed: number, letters = [...'aaabbcdeé1ａ😀']): string[] {
  const random = new Random(seed, 'repetitive');
  const word = (): string => Array.from({ length: random.below(9) }, () => random.pick(letters)).join('');
  return Array.from({ length: count }, () => Array.from({ length: random.below(8) }, word).join(' '));
}
