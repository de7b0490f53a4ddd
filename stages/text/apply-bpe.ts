import type { JobOf, Metrics } from '../../runner/stage.js';
import type { Block } from '../io/blocks.js';
import { eachLine, mapLines, type Rewritten } from '../io/map-lines.js';
import { Random } from '../random.js';
import { createSegmenter, createWordSegmenter, type SegmenterOptions } from './bpe.js';
import { BlockSegmenter } from './bpe-blocks.js';
import { type Codes, readCodes } from './codes.js';
import type { applyBpeStage } from './definitions.js';
import { readWordCounts } from './word-counts.js';

interface Setup {
  readonly codes: Codes;
  readonly options: SegmenterOptions;
  readonly dropout: number;
  readonly seed: number;
}

export async function applyBpe(job: JobOf<typeof applyBpeStage>): Promise<Metrics> {
  const { merges, separator, glossaries, vocabulary_threshold: threshold, dropout, seed } = job.settings;
  const learnt = await readCodes(job.inputs.codes);
  const codes = { ...learnt, merges: learnt.merges.slice(0, merges) };
  const counts = job.inputs.vocabulary ? await readWordCounts(job.inputs.vocabulary) : [];
  const vocabulary = new Set(counts.filter(([, count]) => count >= (threshold ?? 0)).map(([word]) => word));
  if (job.inputs.vocabulary && vocabulary.size === 0) {
    job.warn('No entry of the vocabulary reaches the threshold, so the vocabulary restricts nothing.');
  }
  const setup = { codes, options: { separator, glossaries, vocabulary }, dropout, seed };
  return mapLines(job, { module: import.meta.url, prepare: prepareSegmenter, setup });
}

export function prepareSegmenter({ codes, options, dropout, seed }: Setup): (block: Block) => Rewritten {
  if (dropout === 0) {
    const segmenter = new BlockSegmenter(createWordSegmenter(codes, options));
    return ({ bytes, lineCount }) => ({ bytes: segmenter.segment(bytes), lineCount });
  }
  // Each line has its own stream of draws, so that it does not matter which thread gets it.
  let random: Random;
  const segment = createSegmenter(codes, { ...options, dropout: { rate: dropout, draw: () => random.float() } });
  return eachLine((line, lineNumber) => {
    random = new Random(seed, 'bpe-dropout', lineNumber);
    return segment(line);
  });
}
