import type { JobOf, Metrics } from '../../runner/stage.js';
import type { Block } from '../io/blocks.js';
import { eachLine, mapLines, type Rewritten } from '../io/map-lines.js';
import type { normalizeTextStage } from './definitions.js';
import { createNormalizer, type NormalizerOptions } from './normalizer.js';

export function normalizeText(job: JobOf<typeof normalizeTextStage>): Promise<Metrics> {
  const setup = { ...job.settings, collapseWhitespace: job.settings.collapse_whitespace };
  return mapLines(job, { module: import.meta.url, prepare: prepareNormalizer, setup });
}

export function prepareNormalizer(setup: NormalizerOptions): (block: Block) => Rewritten {
  return eachLine(createNormalizer(setup));
}
