/** The archive's results/ folder: each job's manifest, log and outputs, under the names that they have in artifacts/. */
import { createHash } from 'node:crypto';
import { type Mistakes, shownPath } from '../errors.js';
import { type Job, nameOf, singlesOf } from '../expand/job.js';
import { statOf } from '../files.js';
import { RESERVED_FILES } from '../read/work.js';
import { pathIn } from '../store/content.js';
import { type Result, resultOf, textOf } from '../store/results.js';
import { folderName } from '../store/view.js';
import { NAMES, objectId, type PackedJob } from './format.js';
import { CHUNK_BYTES, chunksOf, fileMember, type Member, textMember } from './member.js';
import type { Places } from './places.js';
import { hiddenIn, type Privacy } from './privacy.js';
import { OR_ALLOW } from './project-members.js';
import type { Finished } from './study.js';

/** An archive has no links. A file up to this size is packed again for each job that gave it. */
const REPEAT_UP_TO = 1024 * 1024;

export interface PackedResult extends Finished {
  readonly packed: PackedJob;
  /** As it is in the archive. */
  readonly manifest: Result;
  readonly members: readonly Member[];
}

/** Line by line, since nothing that is hidden spans two. */
async function* hiddenLog(file: string, size: number, { redactor: { hide } }: Privacy): AsyncGenerator<Buffer> {
  let held = '';
  for await (const chunk of size === 0 ? [] : chunksOf(file, size)) {
    held += chunk.toString('latin1');
    const whole = Math.max(held.lastIndexOf('\n'), held.lastIndexOf('\r')) + 1;
    const end = held.length - whole > 4 * CHUNK_BYTES ? held.length : whole;
    yield Buffer.from(hide(held.slice(0, end)), 'latin1');
    held = held.slice(end);
  }
  yield Buffer.from(hide(held), 'latin1');
}

async function logMember(path: string, file: string, privacy: Privacy): Promise<Member> {
  const length = statOf(file)?.size ?? 0;
  const chunks = (): AsyncGenerator<Buffer> => hiddenLog(file, length, privacy);
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of chunks()) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { entry: { path, type: 'file', digest: hash.digest('hex'), size }, shown: shownPath(file), chunks };
}

/** The ids of the results whose metrics are another job's input, and so in its key. */
function withMetricsRead(jobs: readonly Finished[]): Set<string | undefined> {
  const ids = new Map<Job, string>(jobs.map(({ job, result }) => [job, result.id]));
  const inputs = jobs.flatMap(({ job }) => [...job.inputs.values()].flatMap(singlesOf));
  return new Set(
    inputs.flatMap((input) => (input.kind === 'output' && input.output === 'metrics' ? [ids.get(input.job)] : [])),
  );
}

/** The same key and outputs, but told as of the packed project. */
function packedManifest({ job, keyed, result }: Finished, places: Places, keepsMetrics: boolean): Result {
  const { hideInCode } = places.privacy;
  const { hide } = places.privacy.redactor;
  const { id, ...manifest } = result;
  const sources = keyed.inputs.map(({ name, from, shown }) => [
    name,
    from.kind === 'source' ? places.fromPipeline(from.path) : hide(shown),
  ]);
  return resultOf({
    ...manifest,
    origin: {
      pipeline: `../${places.of(places.study.project.pipeline.file)}`,
      stage: job.stage.name,
      variant: hiddenIn(job.variant, hideInCode),
    },
    sources: Object.fromEntries(sources),
    metrics: keepsMetrics ? result.metrics : hiddenIn(result.metrics, hide),
    provenance: hiddenIn(result.provenance, hide),
    accepted: result.accepted && hiddenIn(result.accepted, hide),
  });
}

function checkKey({ job, result }: Finished, privacy: Privacy, mistakes: Mistakes): void {
  hiddenIn([result.parts, Object.keys(result.parts.inputs)], (text) => {
    const fault = privacy.faultInCode(text);
    const where = `the command, settings, env or gathers of "${job.stage.name}" have ${fault}, which is in its key`;
    if (fault) mistakes.add(job.stage.place, `${where}; pass it as an input or a secret and run again, ${OR_ALLOW}`);
    return text;
  });
}

export async function packResults(
  places: Places,
  leftOut: ReadonlyMap<string, string>,
  mistakes: Mistakes,
): Promise<PackedResult[]> {
  const { study, privacy } = places;
  const { layout, objects } = study.store;
  const metricsRead = withMetricsRead(study.jobs);
  const manifests = new Map<string, Result>();
  const held = new Set<string>();
  const all: PackedResult[] = [];
  for (const finished of study.jobs) {
    const { job, result } = finished;
    checkKey(finished, privacy, mistakes);
    const manifest = manifests.get(result.id) ?? packedManifest(finished, places, metricsRead.has(result.id));
    manifests.set(result.id, manifest);
    const variant = hiddenIn(job.variant, privacy.hideInCode);
    const folder = `${NAMES.results}/${job.stage.name}/${folderName(variant)}`;
    const members = [
      textMember(`${folder}/${RESERVED_FILES.manifest}`, textOf(manifest), `the key or the metrics of ${nameOf(job)}`),
      await logMember(`${folder}/${RESERVED_FILES.log}`, `${layout.result(result)}.log`, privacy),
    ];
    for (const [name, { fileName, content }] of leftOut.has(result.id) ? [] : Object.entries(result.outputs)) {
      for (const entry of content) {
        if (entry.size > REPEAT_UP_TO && held.has(objectId(entry))) continue;
        held.add(objectId(entry));
        const path = pathIn(fileName, entry);
        const file = pathIn(objects.outputPath(result, name), entry);
        const remedy = `leave it out with --without-outputs ${job.stage.name}`;
        members.push(fileMember({ ...entry, path: `${folder}/${path}` }, file, remedy, `${path} of ${nameOf(job)}`));
      }
    }
    const packed = { stage: job.stage.name, variant, folder, leftOut: leftOut.get(result.id) };
    all.push({ ...finished, packed, manifest, members });
  }
  return all;
}
