/** `graftline archive` */
import { dirname, posix, resolve } from 'node:path';
import { giveWarnings, openProject, type ProjectOptions } from '../api/open.js';
import { NAMES } from '../archive/format.js';
import { type ArchivePlan, type PlanOptions, planArchive } from '../archive/plan.js';
import { leftOutLines, needLines } from '../archive/wording.js';
import { writeArchive } from '../archive/write.js';
import { shownPath, UsageError } from '../errors.js';
import { faultInSource } from '../expand/sources.js';
import { isWithin, leadsWithin, statOf } from '../files.js';
import { groupBy } from '../groups.js';
import { columns, print, printJson } from '../report/text.js';
import { type Entry, sizeOf } from '../store/content.js';
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';
import { formatSize } from '../units.js';
import { counted } from '../words.js';

interface Options extends ProjectOptions, Omit<PlanOptions, 'selection'> {
  readonly output?: string;
  readonly list?: boolean;
}

/** Gives its warnings. */
function checkOutput(output: string, { sources }: ArchivePlan, artifacts: string): string[] {
  const refuse = (fault: string): never => {
    throw new UsageError(`-o ${output}: ${fault}`);
  };
  const path = resolve(output);
  const fault = faultInSource(dirname(path), statOf(dirname(path)), 'folder');
  if (fault) refuse(fault);
  if (statOf(path)?.isFile() === false) refuse('it must name a file, such as study.tar.gz');
  const read = sources.filter((source) => leadsWithin(path, source));
  const isInInput = read.length > 0 && !leadsWithin(path, artifacts);
  if (read.includes(path) || (isInInput && statOf(path))) refuse('the study reads that file');
  if (!isInInput) return [];
  return [`jobs read the folder ${shownPath(read[0])}, so they are stale as long as ${output} lies in it`];
}

const amount = (entries: readonly Entry[]): string[] => [
  counted(entries.filter(({ type }) => type !== 'folder').length, 'file'),
  formatSize(sizeOf(entries)),
];

/** A row for each file or folder that the pipeline names, and for each stage. */
function listing({ index, wholes, results }: ArchivePlan): string[] {
  const wholeOf = ({ path }: Entry): string | undefined => {
    for (let whole = posix.relative(NAMES.project, path); ; whole = posix.dirname(whole)) {
      if (wholes.has(whole)) return whole;
      if (whole === '.') return undefined;
    }
  };
  const inProject = groupBy(
    index.files.filter(({ path }) => isWithin(path, NAMES.project)),
    wholeOf,
  );
  const rows = [...wholes].flatMap(([path, { kind }]) => {
    const entries = inProject.get(path);
    return entries ? [[kind, path, ...amount(entries)]] : [];
  });
  for (const [stage, jobs] of groupBy(results, ({ packed }) => packed.stage)) {
    const entries = jobs.flatMap(({ members }) => members.map(({ entry }) => entry));
    rows.push(['results', `${stage} (${counted(jobs.length, 'job')})`, ...amount(entries)]);
  }
  rows.push(['report', NAMES.report, ...amount(index.files.filter(({ path }) => path === NAMES.report))]);
  return [...columns(rows, 2), ...leftOutLines(index, index.leftOut), ...needLines(index.needs)];
}

export async function archive(file: string, stages: string[], options: Options): Promise<number> {
  const output = options.list ? undefined : options.output;
  if (!output && !options.list) throw new UsageError('name the archive with -o, as in -o study.tar.gz');
  const project = await openProject(file, stages, options);
  const selection = { stages, plans: options.plan ?? [], only: options.only ?? [] };
  const layout = new Layout(options.artifacts);
  const plan = await withStore(layout, 'read', (store) => planArchive(project, store, { ...options, selection }));
  giveWarnings([...plan.warnings, ...(output ? checkOutput(output, plan, layout.artifacts) : [])], options);
  if (!options.json) print(listing(plan));
  const written = output ? await writeArchive(plan, output) : undefined;
  const [files, size] = amount(plan.members.map(({ entry }) => entry));
  if (options.json)
    printJson({ archive: output && resolve(output), size: written?.size, sha256: written?.digest, ...plan.index });
  else if (!output || !written) print([`Would pack ${files}, ${size}.`]);
  else
    print([
      `Packed ${files}, ${size}, into ${shownPath(output)}, ${formatSize(written.size)}.`,
      `SHA-256 ${written.digest}`,
    ]);
  return 0;
}
