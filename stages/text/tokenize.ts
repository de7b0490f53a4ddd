import type { JobOf, Metrics } from '../../runner/stage.js';
import type { Block } from '../io/blocks.js';
import { eachLine, mapLines, type Rewritten } from '../io/map-lines.js';
import { hasAbbreviations, readAbbreviations } from './abbreviations.js';
import type { tokenizeStage } from './definitions.js';
import { baseLanguage } from './language.js';
import { createTokenizer, type TokenizerOptions } from './tokenizer.js';

export async function tokenize(job: JobOf<typeof tokenizeStage>): Promise<Metrics> {
  const { inputs, settings } = job;
  const abbreviations = inputs.abbreviations ? await readAbbreviations(inputs.abbreviations) : undefined;
  if (!abbreviations && !hasAbbreviations(baseLanguage(settings.language))) {
    job.warn(`There is no list of abbreviations for "${settings.language}", so the English one is used.`);
  }
  const setup = { ...settings, splitHyphens: settings.split_hyphens, abbreviations };
  return mapLines(job, { module: import.meta.url, prepare: prepareTokenizer, setup });
}

export function prepareTokenizer(setup: TokenizerOptions & { language: string }): (block: Block) => Rewritten {
  return eachLine(createTokenizer(setup.language, setup));
}
