/**
 * One job's share of a translation. The file is JSON Lines: a header, then for each line of the source its
 * translation, or null where another shard has it.
 */
import { createHash } from 'node:crypto';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { blocks } from '../io/blocks.js';
import { alignedBatches, LineWriter } from '../io/lines.js';
import { readModel } from './folder.js';
import { filesToRead, translateFile } from './translate.js';
import type { joinShardsStage, translateShardStage } from './translation-definitions.js';

const FORMAT = 1;

interface Header {
  readonly graftline_shard: number;
  readonly shard: number;
  readonly shards: number;
  /** A digest of the weights, the text and the search, which the shards of one translation share. */
  readonly of: string;
}

export async function translateShard(job: JobOf<typeof translateShardStage>): Promise<Metrics> {
  const { shard, shards, beam, length_penalty, precision } = job.settings;
  const model = await readModel(job.inputs.model);
  const digest = createHash('sha256').update(JSON.stringify([shards, beam, length_penalty, precision]));
  for (const { data } of Object.values(model.weights)) digest.update(data);
  for (const path of filesToRead(job, model)) {
    for await (const { bytes } of blocks(path, job.settings)) digest.update(bytes);
  }
  const header: Header = { graftline_shard: FORMAT, shard, shards, of: digest.digest('hex') };

  // Whole batches are dealt out in turn. Each has the shape that it has in one job, and so gives the same result.
  let batches = 0;
  const takes = (): boolean => batches++ % shards === shard - 1;
  await using writer = await LineWriter.open(job.outputs.shard);
  await writer.write([JSON.stringify(header)]);
  const write = (lines: (string | null)[]): Promise<void> => writer.write(lines.map((line) => JSON.stringify(line)));
  return await translateFile(job, model, write, takes);
}

function parseRow(text: string, path: string, line: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InputError(`${path}:${line}: this is not a shard as model/translate-shard writes it.`);
  }
}

function checkHeaders(paths: readonly string[], firstLines: readonly string[]): void {
  const headers = firstLines.map((text, i) => parseRow(text, paths[i], 1) as Header | null);
  const first = headers[0] as Header;
  for (const [i, header] of headers.entries()) {
    if (header?.graftline_shard !== FORMAT)
      throw new InputError(`${paths[i]}:1: this is no shard of format ${FORMAT}.`);
    if (header.of !== first.of) {
      throw new InputError(
        `${paths[i]} and ${paths[0]} differ in their model, text or settings, apart from \`shard\`.`,
      );
    }
  }
  const given = headers.map((header) => Number(header?.shard)).sort((a, b) => a - b);
  if (given.length !== first.shards || given.some((shard, i) => shard !== i + 1)) {
    throw new InputError(`Each of the shards 1 to ${first.shards} is needed once, but these are ${given.join(', ')}.`);
  }
}

export async function joinShards({ inputs, outputs }: JobOf<typeof joinShardsStage>): Promise<Metrics> {
  const paths = inputs.shards;
  await using writer = await LineWriter.open(outputs.text);
  let rows = 0;
  for await (const columns of alignedBatches(paths)) {
    const lines = columns[0].flatMap((_, at): string[] => {
      const cells = columns.map((column) => column[at]);
      if (++rows === 1) {
        checkHeaders(paths, cells);
        return [];
      }
      const own = cells.map((cell, i) => parseRow(cell, paths[i], rows)).filter((text) => typeof text === 'string');
      if (own.length !== 1) throw new InputError(`${paths[0]}:${rows}: ${own.length} shards have this line, not one.`);
      return own;
    });
    await writer.write(lines);
  }
  if (rows === 0) throw new InputError(`${paths[0]} is empty, so it is no shard.`);
  return { lines: rows - 1 };
}
