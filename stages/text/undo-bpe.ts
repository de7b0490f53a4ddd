import type { JobOf, Metrics } from '../../runner/stage.js';
import type { Block } from '../io/blocks.js';
import { eachLine, mapLines, type Rewritten } from '../io/map-lines.js';
import { undoBpe } from './bpe.js';
import type { undoBpeStage } from './definitions.js';

export function joinPieces(job: JobOf<typeof undoBpeStage>): Promise<Metrics> {
  return mapLines(job, { module: import.meta.url, prepare: prepareJoiner, setup: job.settings.separator });
}

export function prepareJoiner(separator: string): (block: Block) => Rewritten {
  return eachLine((line) => undoBpe(line, separator));
}
