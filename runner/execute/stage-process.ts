/** A program: runs one built-in stage or module in a job's folder. It speaks to the runner through files alone. */
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../errors.js';
import { definitionIn } from '../read/exported.js';
import type { StageDefinition } from '../stage.js';
import { isInputError, runStage, type StageEvent, type StageRequest, withKnownNames } from './stage-job.js';
import { JOB_FILES } from './wrapper.js';

const [, , folder] = process.argv;
const request: StageRequest = JSON.parse(readFileSync(`${folder}/${JOB_FILES.request}`, 'utf8'));

function emit(event: StageEvent): void {
  appendFileSync(`${folder}/${JOB_FILES.events}`, `${JSON.stringify(event)}\n`);
  if (event.type === 'warning') console.error(`warning: ${event.message}`);
}

async function loadDefinition(): Promise<StageDefinition> {
  if (request.stage) {
    const { builtInStages } = await import('../../stages/index.js');
    return builtInStages.find(({ name }) => name === request.stage) as StageDefinition;
  }
  process.setSourceMapsEnabled(true);
  return definitionIn(await import(pathToFileURL(`${folder}/${JOB_FILES.module}`).href));
}

let exitCode = 0;
try {
  const metrics = await runStage(await loadDefinition(), request, emit);
  writeFileSync(`${folder}/${JOB_FILES.metrics}`, JSON.stringify(metrics));
} catch (error) {
  const message = withKnownNames(messageOf(error), request);
  if (error instanceof Error && error.name === 'AbortError') console.error('interrupted');
  else console.error(isInputError(error) ? message : error);
  emit({ type: 'error', message, isInputError: isInputError(error) });
  exitCode = 1;
}
// Worker threads or timers that a stage left must not keep the job alive, but its last words must reach the log.
for (const stream of [process.stdout, process.stderr]) await new Promise((flushed) => stream.write('', flushed));
process.exit(exitCode);
