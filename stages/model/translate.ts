import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { contextFinder } from '../corpus/context.js';
import { openEngine } from '../engine/open.js';
import { alignedBatches, append, LineWriter } from '../io/lines.js';
import type { Sources } from './context.js';
import { type Model, readModel } from './folder.js';
import { frozenModel } from './frozen.js';
import type { translateStage } from './translation-definitions.js';
import { translateLines } from './translator.js';
import { UNKNOWN } from './vocabulary.js';

/** Lines sorted by length together: enough for full batches, while memory stays flat. */
const WINDOW_LINES = 50_000;

type TranslateJob = JobOf<typeof translateStage>;

/** The text, and then the file that gives its context if the model reads any. */
export function filesToRead({ inputs }: Pick<TranslateJob, 'inputs'>, model: Model): string[] {
  if (!model.text.settings.context) return [inputs.text];
  const beside = inputs.context ?? inputs.documents;
  if (beside) return [inputs.text, beside];
  throw new InputError(`${inputs.model} reads each sentence's context. Give the input \`documents\` or \`context\`.`);
}

async function* windows(job: Pick<TranslateJob, 'inputs' | 'settings'>, model: Model): AsyncGenerator<Sources> {
  const contextOf = contextFinder();
  const [source, context]: string[][] = [[], []];
  const take = (): Sources => ({ source: source.splice(0, WINDOW_LINES), context: context.splice(0, WINDOW_LINES) });
  const options = { encoding: job.settings.encoding, keepBlankEnd: true };
  for await (const [lines, beside] of alignedBatches(filesToRead(job, model), options)) {
    append(source, lines);
    if (beside) append(context, job.inputs.context ? beside : contextOf(lines, beside));
    while (source.length >= WINDOW_LINES) yield take();
  }
  if (source.length > 0) yield take();
}

function needsComposing({ text, vocabulary }: Model, line: string): boolean {
  const unknownIn = (form: string): number =>
    vocabulary.idsOf(text.toPieces(form, 'source')).filter((id) => id === UNKNOWN).length;
  return line !== line.normalize() && unknownIn(line.normalize()) < unknownIn(line);
}

export async function translate(job: TranslateJob): Promise<Metrics> {
  const model = await readModel(job.inputs.model);
  await using writer = await LineWriter.open(job.outputs.text);
  return await translateFile(job, model, (lines) => writer.write(lines as string[]));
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
  let decomposed = 0;
  for await (const { source } of windows(job, model)) {
    decomposed += source.filter((line) => needsComposing(model, line)).length;
    total += source.length;
  }
  if (decomposed > 0) {
    const cause = `${inputs.text} has accents apart from their letters on ${decomposed} of its lines`;
    job.warn(`${cause}, and the model knows them only in Unicode's composed form (NFC); text/normalize mends that.`);
  }

  using frozen = frozenModel(await openEngine(job, settings.precision), model, settings.beam);
  const splitLines: number[] = [];
  const stepper = frozen.stepper();
  let before = 0;
  for await (const lines of windows(job, model)) {
    const progress = (share: number): void => {
      const done = before + Math.round(share * lines.source.length);
      job.progress({ done, total, detail: `${done.toLocaleString('en')} of ${total.toLocaleString('en')} lines` });
    };
    const split = (index: number): void => void splitLines.push(before + index + 1);
    await write(await translateLines(model, stepper, lines, settings, { progress, split, signal }, takes));
    before += lines.source.length;
  }
  if (splitLines.length > 0) {
    const others = splitLines.length > 1 ? `, as were ${splitLines.length - 1} later lines` : '';
    const limit = `the model's max_length (${model.text.settings.max_length} pieces)`;
    job.warn(`${inputs.text}:${splitLines[0]} is over ${limit} and was translated in parts${others}.`);
  }
  return { lines: total, split_lines: splitLines.length };
}
