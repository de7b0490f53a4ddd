/** fast_align is in no package registry, so we use the one on PATH, if any. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { splitWords } from '../../stages/io/lines.js';
import { createTokenizer } from '../../stages/text/tokenizer.js';
import { dataLines, dataPath } from './peers.js';

const folders = (process.env.PATH ?? '').split(delimiter);
const found = ['fast_align', 'atools'].every((name) => folders.some((folder) => existsSync(join(folder, name))));

/** Why fast_align cannot be run, or false if it can. */
export const fastAlignMissing = found ? false : 'fast_align and atools are not on PATH';

/** The one file that fast_align reads. */
export function fastAlignInput(source: readonly string[], target: readonly string[]): string {
  return source.map((line, row) => `${line} ||| ${target[row]}\n`).join('');
}

/** Europarl, tokenized, and then the Hansards sentences that have gold links; all in lower case. */
export function goldTask(data?: string) {
  const [source, target] = ['en', 'fr'].map((language) => {
    const tokenize = createTokenizer(language);
    const europarl = dataLines(`europarl-fr-en/train.${language}`, data).map((line) => tokenize(line));
    const lines = [...europarl, ...dataLines(`alignment-gold/en-fr/test.${language}`, data)];
    return lines.map((line) => splitWords(line.toLowerCase()).join(' '));
  });
  const gold = 'alignment-gold/en-fr/test.gold';
  const settings = { gold_base: 1, first_line: source.length - dataLines(gold, data).length + 1 };
  return { source, target, gold: dataPath(gold, data), settings };
}
