/** Each job as the report tells of it: how it was set up, what it read, and what it made. */
import { setupOf, textOf } from '../diff/setup.js';
import type { Job } from '../expand/job.js';
import type { Json } from '../stage.js';
import { type Content, fingerprint, pathIn, sizeOf } from '../store/content.js';
import type { Result } from '../store/results.js';
import type { Study } from '../table/study.js';
import type { PageFile, PageJob } from './model.js';

const MOST_FILES = 12;
const LONGEST_VALUE = 400;

/** A small folder is listed file by file, since those are digests that `sha256sum` can check. */
function filesOf(role: string, name: string, content: Content): PageFile[] {
  const files = content.filter(({ type }) => type !== 'folder');
  if (files.length > 0 && files.length <= MOST_FILES)
    return files.map((file) => ({ role, name: pathIn(name, file), digest: file.digest ?? '', size: file.size }));
  const digest = fingerprint(content).split(' ')[1];
  return [{ role, name: `${name}/ (${files.length} files)`, digest, size: sizeOf(content) }];
}

/** Long values, such as curves, are shown elsewhere or not at all. */
function briefly(values: Readonly<Record<string, Json>>): Record<string, string> {
  const texts = Object.entries(values).map(([name, value]) => [name, textOf(value)]);
  return Object.fromEntries(texts.filter(([name, text]) => text.length <= LONGEST_VALUE && name !== 'signatures'));
}

function resultOf({ key, seconds, created, outputs, parts, metrics, provenance }: Result): PageJob['result'] {
  const titled = (title: string, texts: Readonly<Record<string, string>>): string[][] =>
    Object.entries(texts).map(([name, text]) => [`${title} ${name}`, text]);
  return {
    key,
    seconds,
    created,
    outputs: Object.entries(outputs).flatMap(([name, { fileName, content }]) => filesOf(name, fileName, content)),
    code: {
      ...parts.code,
      ...Object.fromEntries([...titled('program', parts.programs), ...titled('probe', parts.tools)]),
    },
    metrics: briefly(metrics),
    provenance: briefly(provenance),
  };
}

export function pageJob(study: Study, job: Job, sourceName: (path: string) => string): PageJob {
  const { state, reason, keyed, result } = study.standingOf(job);
  const supplies = [...(keyed?.inputs ?? []), ...(keyed?.files ?? []).map((file) => ({ ...file, name: 'code' }))];
  return {
    ...setupOf(job, sourceName),
    variant: job.variant,
    state,
    reason,
    parents: job.parents.map((parent) => study.standingOf(parent).index),
    sources: supplies.flatMap(({ name, from, content }) =>
      from.kind === 'source' ? filesOf(name, sourceName(from.path), content) : [],
    ),
    result: result && resultOf(result),
  };
}
