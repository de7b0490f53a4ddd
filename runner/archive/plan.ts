/** Works out all that an archive will hold, without writing any of it. */
import { Mistakes, UsageError } from '../errors.js';
import type { Selection } from '../expand/selection.js';
import type { Project } from '../project.js';
import { descriptionOf } from '../read/description.js';
import { pathsOfStudy, secretNames, secretWarnings } from '../redactor.js';
import { plainName } from '../store/ledger.js';
import type { Store } from '../store/store.js';
import { Study } from '../table/study.js';
import { formatSize } from '../units.js';
import { crateText } from './crate.js';
import { ARCHIVE_FORMAT, checksumList, type Index, MOST_INDEX_BYTES, MOST_MANIFEST_BYTES, NAMES } from './format.js';
import { type Member, textMember } from './member.js';
import { chooseOmissions, type OmitOptions } from './omissions.js';
import { Places } from './places.js';
import { hiddenIn, Privacy } from './privacy.js';
import { ProjectMembers } from './project-members.js';
import { needsOf, provenanceOf } from './provenance.js';
import { type PackedResult, packResults } from './result-members.js';
import { finishedStudy } from './study.js';

export interface PlanOptions extends OmitOptions {
  readonly selection: Required<Selection>;
  readonly license?: string;
  readonly allowPrivate?: boolean;
}

export interface ArchivePlan {
  /** Of the archive's one folder. */
  readonly name: string;
  readonly index: Index;
  /** In the archive's order. */
  readonly members: readonly Member[];
  readonly wholes: ProjectMembers['wholes'];
  /** Each file or folder of the user's that the study reads, whether or not it is packed. */
  readonly sources: readonly string[];
  readonly results: readonly PackedResult[];
  readonly privacy: Privacy;
  readonly warnings: readonly string[];
}

function checkSize({ entry, shown }: Member, most: number): void {
  if (entry.size > most) throw new UsageError(`${shown} is past the limit of ${formatSize(most)}; pack fewer files`);
}

/** Throws a UsageError that lists all that stands in the way. */
export async function planArchive(project: Project, store: Store, options: PlanOptions): Promise<ArchivePlan> {
  const mistakes = new Mistakes();
  const study = await finishedStudy(project, store);
  const { pipeline } = project;
  const paths = pathsOfStudy(pipeline, store.layout.artifacts);
  const privacy = new Privacy(secretNames(pipeline), paths, options.allowPrivate ?? false);
  const places = new Places(study, privacy);
  const omitted = chooseOmissions(study, options, mistakes);
  const collector = new ProjectMembers(places, omitted.inputs, mistakes);
  const projectMembers = await collector.collect();
  const results = await packResults(places, omitted.outputs, mistakes);
  mistakes.throwIfAny();

  const { file } = pipeline;
  const { studyHtml } = await import('../page/html.js');
  const report = await studyHtml(await Study.open(project, store), {
    sourceName: (path) => places.of(path),
    mayQuote: (job) => !omitted.unquotable.has(job),
  });
  const described = [textMember(NAMES.report, report), ...projectMembers, ...results.flatMap(({ members }) => members)];
  const manifests = results.map(({ manifest }) => manifest);
  const bare: Index = {
    format: ARCHIVE_FORMAT,
    pipeline: places.of(file),
    selection: hiddenIn(options.selection, privacy.hideInCode),
    provenance: await provenanceOf(study, manifests),
    needs: hiddenIn(needsOf(study), privacy.redactor.hide),
    leftOut: [...study.inputs]
      .filter(([path]) => omitted.inputs.has(path))
      .map(([path, content]) => ({ path: places.of(path), content })),
    jobs: results.map(({ packed }) => packed),
    files: described.map(({ entry }) => entry),
  };
  const name = plainName(file);
  const about = { name, description: privacy.redactor.hide(await descriptionOf(file)), license: options.license };
  const crate = textMember(NAMES.crate, crateText(bare, results, places, about));
  const index: Index = { ...bare, files: [crate.entry, ...bare.files] };
  const head = textMember(NAMES.index, `${JSON.stringify(index, null, 1)}\n`);
  checkSize(head, MOST_INDEX_BYTES);
  for (const { members } of results) checkSize(members[0], MOST_MANIFEST_BYTES);
  const checksums = textMember(NAMES.checksums, checksumList([head.entry, ...index.files]));
  const members = [head, checksums, crate, ...described];
  const warnings = [...secretWarnings(pipeline), ...mistakes.warnings];
  const { wholes } = collector;
  const sources = [...[...wholes.values()].map(({ source }) => source), ...omitted.inputs];
  return { name, index, members, wholes, sources, results, privacy, warnings };
}
