import { setImmediate } from 'node:timers/promises';
import type { JobOf, Metrics } from '../../runner/stage.js';
import { openEngine } from '../engine/open.js';
import { csvHeader } from '../eval/csv.js';
import { isBlank, LineWriter, lineBatches } from '../io/lines.js';
import type { predictStage } from './definitions.js';
import { Predictor } from './predictor.js';

/** Lines that are sorted and batched together. Unlike the reader's batches, these do not depend on a file's form. */
const CHUNK_LINES = 2000;

async function* inChunks(batches: AsyncIterable<string[]>): AsyncGenerator<string[]> {
  let held: string[] = [];
  for await (const lines of batches) {
    held = held.concat(lines);
    while (held.length >= CHUNK_LINES) yield held.splice(0, CHUNK_LINES);
  }
  yield held;
}

export async function predict(job: JobOf<typeof predictStage>): Promise<Metrics> {
  const { inputs, settings, outputs } = job;
  using predictor = await Predictor.open(inputs.classifier, await openEngine(job, settings.precision));
  await using labels = await LineWriter.open(outputs.labels);
  await using table = await LineWriter.open(outputs.probabilities);
  let [lines, cut] = [0, 0];
  await table.write([csvHeader(predictor.labels)]);
  for await (const chunk of inChunks(lineBatches(inputs.text, settings))) {
    const rows = predictor.probabilities(chunk, (index) => {
      if (cut++ === 0)
        job.warn(`${inputs.text}:${lines + index + 1}: this line is too long, so only its start is read.`);
    });
    await labels.write(
      rows.map((row, i) => (isBlank(chunk[i]) ? '' : predictor.labels[row.indexOf(Math.max(...row))])),
    );
    await table.write(rows.map((row) => Array.from(row, (share) => Number(share.toPrecision(7))).join()));
    lines += chunk.length;
    job.progress({ done: lines, detail: `${lines} lines` });
    await setImmediate();
    job.signal.throwIfAborted();
  }
  return { lines, cut_lines: cut };
}
