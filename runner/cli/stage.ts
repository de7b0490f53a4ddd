/** `graftline stage`: one built-in stage, in this process, with no pipeline and no cache. */
import { Console } from 'node:console';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { builtInStages } from '../../stages/index.js';
import { shownPath, UsageError } from '../errors.js';
import { isInputError, runStage, type StageEvent, withKnownNames } from '../execute/stage-job.js';
import { remove } from '../files.js';
import { ProgressLine } from '../report/progress-line.js';
import { columns, formatNumber, print, printJson } from '../report/text.js';
import { machineCpus } from '../schedule/capacity.js';
import type { Metrics, StageDefinition } from '../stage.js';
import { suggestion } from '../words.js';
import { readStageCall, type StageCall } from './stage-arguments.js';
import { StageFolder } from './stage-folder.js';

function show(event: StageEvent, line: ProgressLine): void {
  if (event.type === 'progress') line.note(event.progress);
  if (event.type !== 'warning') return;
  line.clear();
  print([`warning: ${event.message}`], process.stderr);
}

function metricRows(metrics: Metrics): string[][] {
  return Object.entries(metrics).map(([name, value]) => {
    const text =
      typeof value === 'number' ? formatNumber(value) : typeof value === 'string' ? value : JSON.stringify(value);
    return [name, typeof value === 'object' && text.length > 300 ? '(see --json)' : text];
  });
}

async function runInto(folder: string, definition: StageDefinition, call: StageCall): Promise<number> {
  const place = new StageFolder(folder, definition, call);
  // Standard output is for the metrics.
  globalThis.console = new Console(process.stderr);
  try {
    const request = { ...call, outputs: place.drafts, cpus: call.cpus ?? machineCpus(), checkpoint: place.checkpoint };
    const line = new ProgressLine();
    const metrics = await runStage(definition, request, (event) => show(event, line)).finally(() => line.clear());
    place.publish();
    const outputs = call.folder === undefined ? {} : place.outputs;
    if (call.json) printJson({ stage: definition.name, outputs, metrics });
    else {
      print(columns(metricRows(metrics)));
      print(
        Object.values(outputs).map((path) => `wrote ${shownPath(path)}`),
        process.stderr,
      );
    }
    return 0;
  } catch (error) {
    if (error instanceof Error && error.name === 'AbortError') return 130;
    if (!isInputError(error)) throw error;
    print([`error: ${withKnownNames(error.message, call)}`], process.stderr);
    return 1;
  } finally {
    place.tidy();
  }
}

export async function stage([name, ...words]: readonly string[]): Promise<number> {
  const isHelp = (word: string): boolean => word === '--help' || word === '-h';
  if (name === undefined || isHelp(name) || name === '--markdown') {
    const { stageList, stageReference } = await import('../report/reference.js');
    print(name === '--markdown' ? stageReference(builtInStages) : stageList(builtInStages));
    return 0;
  }
  const definition = builtInStages.find((each) => each.name === name);
  if (!definition)
    throw new UsageError(
      `there is no built-in stage "${name}"${suggestion(
        name,
        builtInStages.map((each) => each.name),
      )}`,
    );
  if (words.some(isHelp)) {
    print((await import('../report/reference.js')).stageHelp(definition));
    return 0;
  }
  const call = await readStageCall(definition, words);
  if (call.folder !== undefined) return runInto(resolve(call.folder), definition, call);
  // A stage that scores may be run for its metrics alone.
  const outputs = Object.values(definition.outputs);
  if (outputs.length > 0 && (!definition.scores || outputs.some(({ kind }) => kind !== 'file'))) {
    throw new UsageError(`${name} needs a folder for its outputs: add -o DIR`);
  }
  const scratch = mkdtempSync(join(tmpdir(), 'graftline-'));
  return runInto(scratch, definition, call).finally(() => remove(scratch));
}
