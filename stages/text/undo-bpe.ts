import type { JobOf, Metrics } from '../../runner/stage.js';
import type { Block } from '../io/blocks.js';
import { mapLines, type Rewritten } from '../io/map-lines.js';
import { undoBpeInPlace } from './bpe-blocks.js';
import type { undoBpeStage } from './definitions.js';

export function joinPieces(job: JobOf<typeof undoBpeStage>): Promise<Metrics> {
  // On one core: handing a block to another thread takes longer than joining it.
  return mapLines(job, { module: import.meta.url, prepare: prepareJoiner, setup: job.settings.separator }, 1);
}

export function prepareJoiner(separator: string): (block: Block) => Rewritten {
  const mark = Buffer.from(separator);
  return ({ bytes, lineCount }) => ({ bytes: undoBpeInPlace(bytes, mark), lineCount });
}
