import type { JobOf, Metrics } from '../../runner/stage.js';
import type { Block } from '../io/blocks.js';
import { eachLine, mapLines, type Rewritten } from '../io/map-lines.js';
import type { detokenizeStage } from './definitions.js';
import { createDetokenizer, type DetokenizerOptions } from './detokenizer.js';

export function detokenize(job: JobOf<typeof detokenizeStage>): Promise<Metrics> {
  return mapLines(job, { module: import.meta.url, prepare: prepareDetokenizer, setup: job.settings });
}

export function prepareDetokenizer(setup: DetokenizerOptions & { language: string }): (block: Block) => Rewritten {
  return eachLine(createDetokenizer(setup.language, setup));
}
