import type { JobOf, Metrics } from '../../runner/stage.js';
import type { loadStage } from './definitions.js';
import { columnBatches, columnsOf, writeBatches } from './folder.js';

export async function load({ inputs, settings, outputs }: JobOf<typeof loadStage>): Promise<Metrics> {
  return { pairs: await writeBatches(outputs.corpus, columnsOf(inputs), columnBatches(inputs, settings)) };
}
