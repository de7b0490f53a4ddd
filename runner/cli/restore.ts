/** `graftline restore` */
import { join, resolve } from 'node:path';
import { ARTIFACTS, type Index, NAMES } from '../archive/format.js';
import { restoreArchive } from '../archive/restore.js';
import { leftOutLines, needLines, unlessBad } from '../archive/wording.js';
import { shownPath } from '../errors.js';
import { quote } from '../execute/wrapper.js';
import { print, printJson } from '../report/text.js';
import { VERSION } from '../version.js';
import { counted } from '../words.js';

export interface UnpackOptions {
  readonly supply?: readonly string[];
  readonly json?: boolean;
}

function runArguments({ pipeline, selection: { stages, plans, only } }: Index): string[] {
  return [
    'run',
    pipeline.startsWith('-') ? `./${pipeline}` : pipeline,
    ...stages,
    ...plans.flatMap((plan) => ['--plan', plan]),
    ...only.flatMap((values) => ['--only', values]),
    ...(process.env.GRAFTLINE_ARTIFACTS ? ['--artifacts', ARTIFACTS] : []),
  ];
}

export async function restore(file: string, folder: string, { supply = [], json }: UnpackOptions): Promise<number> {
  const { index, lacking, view } = await unlessBad(file, restoreArchive(file, folder, supply));
  const { pipeline, needs, provenance, jobs } = index;
  const run = runArguments(index);
  if (json) {
    printJson({ folder: resolve(folder), pipeline, run, jobs, leftOut: lacking, needs });
    return 0;
  }
  const notes = [
    lacking.length > 0 &&
      'Jobs stay cached without those inputs. One that has to run needs your own copy at that path.',
    needs.probes.length > 0 && `What the probes printed is in ${view}/${NAMES.index}.`,
    provenance.graftline !== VERSION &&
      `Graftline ${provenance.graftline} packed this. A built-in stage that has changed since then runs again.`,
  ];
  print([
    ...leftOutLines(index, lacking),
    ...needLines(needs),
    ...notes.filter((note) => note !== false),
    `Restored ${counted(jobs.length, 'job')}. The results and ${NAMES.report} are in ${shownPath(resolve(folder, view))}/`,
    `The cache is in ${join(folder, ARTIFACTS)}/, so give every command from within ${join(folder, '/')}`,
    `This runs the archive's code: cd ${quote(folder)} && graftline ${run.map(quote).join(' ')}`,
  ]);
  return 0;
}
