import type { JobOf, Metrics } from '../../runner/stage.js';
import { openEngine } from '../engine/open.js';
import { LineWriter, lineBatches, type ReadOptions } from '../io/lines.js';
import { Decoder } from './decoder.js';
import { type Model, networkOf, readModel } from './folder.js';
import { Parameters } from './parameters.js';
import type { translateStage } from './translation-definitions.js';
import { translateLines } from './translator.js';

/** Lines sorted by length together: enough for full batches, while memory stays flat. */
const WINDOW_LINES = 50_000;

async function* windows(path: string, options: ReadOptions): AsyncGenerator<string[]> {
  const window: string[] = [];
  for await (const batch of lineBatches(path, options)) {
    for (const line of batch) if (window.push(line) === WINDOW_LINES) yield window.splice(0);
  }
  if (window.length > 0) yield window;
}

type TranslateJob = JobOf<typeof translateStage>;

export async function translate(job: TranslateJob): Promise<Metrics> {
  const model = await readModel(job.inputs.model);
  const writer = await LineWriter.open(job.outputs.text);
  try {
    return await translateFile(job, model, (lines) => writer.write(lines as string[]));
  } finally {
    await writer.close();
  }
}

/** `write` gets every line in order, with null for those in a batch that `takes` left to another job. */
export async function translateFile(
  job: Omit<TranslateJob, 'outputs'>,
  model: Model,
  write: (lines: (string | null)[]) => Promise<void>,
  takes?: () => boolean,
): Promise<Metrics> {
  const { inputs, settings, signal } = job;
  // This also finds a fault in the last line before an hour is spent on the others.
  let total = 0;
  for await (const batch of lineBatches(inputs.text, settings)) total += batch.length;

  const { engine, productType } = await openEngine(job, settings.precision);
  const parameters = new Parameters(networkOf(model.architecture), productType);
  const decoder = new Decoder(parameters, settings.beam);
  const session = engine.load([...decoder.programs, ...parameters.transfer.programs]);
  const splitLines: number[] = [];
  try {
    parameters.transfer.write(session, model.weights);
    const stepper = decoder.on(session);
    let before = 0;
    for await (const lines of windows(inputs.text, settings)) {
      const progress = (share: number): void => {
        const done = before + Math.round(share * lines.length);
        job.progress({ done, total, detail: `${done.toLocaleString('en')} of ${total.toLocaleString('en')} lines` });
      };
      const split = (index: number): void => void splitLines.push(before + index + 1);
      await write(await translateLines(model, stepper, lines, settings, { progress, split, signal }, takes));
      before += lines.length;
    }
  } finally {
    session.close();
  }
  if (splitLines.length > 0) {
    const others = splitLines.length > 1 ? `, as were ${splitLines.length - 1} later lines` : '';
    const limit = `the model's max_length (${model.text.settings.max_length} pieces)`;
    job.warn(`${inputs.text}:${splitLines[0]} is over ${limit} and was translated in parts${others}.`);
  }
  return { lines: total, split_lines: splitLines.length };
}
