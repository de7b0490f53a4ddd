/** The files that everything.yaml reads, from corpora that no other benchmark uses. */
import { cpSync, readFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { escapeUTF8 } from 'entities';
import { Random } from '../../stages/random.js';
import { dataLines } from '../compare/peers.js';
import { REPOSITORY } from '../runner/rig.js';
import { savedBert } from '../stages/classifier/saved-bert.js';
import { scratch } from '../stages/harness.js';
import { marianFiles } from '../stages/pretrained/tiny-marian.js';

export const SIZES = {
  small: { corpora: ['ntrex/test'], few: 20, variants: 2 },
  large: { corpora: ['wmt-news-fr-en/train', 'tatoeba-fr-en/train', 'contrapro-en-fr/test'], few: 1000, variants: 333 },
};

export type Size = (typeof SIZES)[keyof typeof SIZES];

/** Far more than any test set has. */
const TEST_LINES = 16_000;

const fileOf = (lines: readonly string[]): string => `${lines.join('\n')}\n`;

/** Stands for a system's output: the reference, with a fifth of its words replaced by their neighbours. */
function garbled(lines: readonly string[], seed: number): string[] {
  const random = new Random(seed, 'garbled');
  return lines.map((line) =>
    line
      .split(' ')
      .map((word, _, words) => (random.below(5) === 0 ? random.pick(words) : word))
      .join(' '),
  );
}

function tmxOf(french: readonly string[], english: readonly string[]): string {
  const side = (language: string, text: string): string =>
    `<tuv xml:lang="${language}"><seg>${escapeUTF8(text.replace(/\p{Cc}/gu, ' '))}</seg></tuv>`;
  const units = french.map((line, row) => `<tu>${side('fr', line)}${side('en', english[row])}</tu>`);
  return fileOf(['<tmx version="1.4"><header srclang="fr"/><body>', ...units, '</body></tmx>']);
}

/** Gives a scratch folder with the pipeline, as study.yaml, and its inputs. */
export async function writeInputs(
  data: string,
  { corpora, variants }: Size,
): Promise<{ folder: string; pairs: number }> {
  const [french, english] = ['fr', 'en'].map((side) => corpora.flatMap((name) => dataLines(`${name}.${side}`, data)));
  const labelsOf = (lines: readonly string[]): string =>
    fileOf(lines.map(({ length }) => (length > 35 ? 'long' : 'short')));
  const [one, other] = [1, 2].map((seed) => garbled(english, seed));
  const axes = { variant: Array.from({ length: variants }, (_, index) => index + 1), seed: [1, 2, 3] };
  const stages = readFileSync(`${REPOSITORY}test/bench/everything.yaml`, 'utf8');
  const folder = scratch({
    'study.yaml': `${stages}axes: ${JSON.stringify(axes)}\nreplicates: [seed]\n`,
    fr: fileOf(french),
    en: fileOf(english),
    one: fileOf(one),
    other: fileOf(other),
    'test.en': fileOf(english.slice(0, TEST_LINES)),
    'test.one': fileOf(one.slice(0, TEST_LINES)),
    'test.other': fileOf(other.slice(0, TEST_LINES)),
    documents: fileOf(english.map((_, row) => `d${Math.floor(row / 20)}`)),
    labels: labelsOf(english),
    guesses: labelsOf(french),
    'corpus.csv': stringify([['source', 'target'], ...french.map((line, row) => [line, english[row]])]),
    'corpus.tmx': tmxOf(french, english),
  });
  cpSync(scratch(await marianFiles()), `${folder}/marian`, { recursive: true });
  cpSync(await savedBert(), `${folder}/bert`, { recursive: true });
  return { folder, pairs: english.length };
}
