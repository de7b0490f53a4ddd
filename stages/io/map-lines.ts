/** The frame of every stage that rewrites a file line by line: streamed, on all its cores, lines out equal lines in. */
import { open } from 'node:fs/promises';
import type { Job } from '../../runner/stage.js';
import { type Block, blockLines, blocks } from './blocks.js';
import { mapOnWorkers, type Work } from './workers.js';
import { joinLines } from './writer.js';

export interface Rewritten {
  readonly bytes: Uint8Array;
  readonly lineCount: number;
}

export interface LineJob extends Pick<Job, 'cpus' | 'signal' | 'progress'> {
  readonly inputs: { readonly text: string };
  readonly outputs: { readonly text: string };
  readonly settings: { readonly encoding: string };
}

/** Turns a function of a line and its number into a task that a thread can do. */
export function eachLine(rewrite: (line: string, lineNumber: number) => string): (block: Block) => Rewritten {
  return (block) => {
    const lines = blockLines(block).map((line, index) => rewrite(line, block.line + index));
    return { bytes: Buffer.from(joinLines(lines)), lineCount: lines.length };
  };
}

/** Rewrites the job's input `text` as its output `text`. */
export async function mapLines<Setup>(
  job: LineJob,
  work: Work<Setup, Block, Rewritten>,
  cpus = job.cpus,
): Promise<{ lines: number }> {
  await using output = await open(job.outputs.text, 'w');
  let lines = 0;
  for await (const { bytes, lineCount } of mapOnWorkers(work, blocks(job.inputs.text, job.settings), cpus)) {
    job.signal.throwIfAborted();
    await output.writeFile(bytes);
    lines += lineCount;
    job.progress({ done: lines, detail: `${lines} lines` });
  }
  return { lines };
}
