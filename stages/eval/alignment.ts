/** Alignment error rate (Och and Ney, 2003), over all links of a corpus. */
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { type Link, parseLinks } from '../align/links.js';
import { append, isBlank, lineBatches, readAligned, readLines } from '../io/lines.js';
import type { alignmentStage } from './definitions.js';

interface AlignmentScores {
  readonly aer: number;
  readonly precision: number;
  readonly recall: number;
}

export async function scoreAlignment({ inputs, settings }: JobOf<typeof alignmentStage>): Promise<Metrics> {
  const firstLine = settings.first_line ?? 1;
  const [linkLines, goldLines] =
    settings.first_line === undefined
      ? await readAligned([inputs.links, inputs.gold])
      : await readExcerpt(inputs.links, inputs.gold, firstLine);
  const links = linkLines.map((line, row) => parseLinks(line, `${inputs.links}:${firstLine + row}`));
  const gold = goldLines.map((line, row) => parseLinks(line, `${inputs.gold}:${row + 1}`));
  const unsure = links.findIndex((sentence) => sentence.some((link) => link.possible));
  if (unsure >= 0) {
    throw new InputError(
      `${inputs.links}:${firstLine + unsure}: only \`gold\` may have possible links. Are the two swapped?`,
    );
  }
  if (!gold.some((sentence) => sentence.some((link) => !link.possible))) {
    throw new InputError(`${inputs.gold} has no sure link, such as 3-4.`);
  }
  return { ...alignmentScores(links, fromZero(gold, settings.gold_base, inputs.gold)) };
}

/** Both have one list of links for each sentence. A sure link is also possible. From 0 to 100. */
function alignmentScores(links: readonly Link[][], gold: readonly Link[][]): AlignmentScores {
  const keys = (sentence: readonly Link[]): Set<string> => new Set(sentence.map((l) => `${l.source}-${l.target}`));
  const count = { found: 0, sure: 0, foundSure: 0, foundPossible: 0 };
  for (const [row, goldLinks] of gold.entries()) {
    const possible = keys(goldLinks);
    const sure = keys(goldLinks.filter((link) => !link.possible));
    count.sure += sure.size;
    for (const key of keys(links[row])) {
      count.found++;
      if (sure.has(key)) count.foundSure++;
      if (possible.has(key)) count.foundPossible++;
    }
  }
  return {
    aer: 100 - (100 * (count.foundSure + count.foundPossible)) / (count.found + count.sure),
    precision: (100 * count.foundPossible) / (count.found || 1),
    recall: (100 * count.foundSure) / count.sure,
  };
}

/** The gold lines, and as many lines of links from `firstLine` on. */
async function readExcerpt(linksPath: string, goldPath: string, firstLine: number): Promise<string[][]> {
  const gold = await readLines(goldPath);
  gold.length = gold.findLastIndex((line) => !isBlank(line)) + 1;
  const lastLine = firstLine + gold.length - 1;
  const links: string[] = [];
  let seen = 0;
  for await (const batch of lineBatches(linksPath)) {
    append(links, batch.slice(Math.max(0, firstLine - 1 - seen), Math.max(0, lastLine - seen)));
    seen += batch.length;
  }
  if (seen < lastLine) {
    const needed = `with \`first_line: ${firstLine}\` the ${gold.length} lines of ${goldPath} need ${lastLine}`;
    throw new InputError(`${linksPath} has ${seen} lines, but ${needed}.`);
  }
  return [links, gold];
}

/** Gold standards count words from 0 or from 1, and the wrong choice would give a plausible but wrong score. */
function fromZero(gold: Link[][], base: 0 | 1 | undefined, path: string): Link[][] {
  const rowWithZero = gold.findIndex((links) => links.some((link) => link.source === 0 || link.target === 0));
  if (base === undefined && rowWithZero < 0) {
    throw new InputError(
      `${path} never names a word 0. Set \`gold_base: 1\` if it counts from 1, or \`gold_base: 0\`.`,
    );
  }
  if (base !== 1) return gold;
  if (rowWithZero >= 0) throw new InputError(`${path}:${rowWithZero + 1}: it names a word 0, but \`gold_base\` is 1.`);
  return gold.map((links) => links.map((link) => ({ ...link, source: link.source - 1, target: link.target - 1 })));
}
