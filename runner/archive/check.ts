/** Checks an archive's index and manifests, which are a stranger's text, before any path in them is used. */
import { posix } from 'node:path';
import { Ajv, type ValidateFunction } from 'ajv';
import { messageOf, UsageError } from '../errors.js';
import { isWithin } from '../files.js';
import { keyOf } from '../key/parts.js';
import { isName } from '../read/references.js';
import { RESERVED_FILES } from '../read/work.js';
import { type Content, type Entry, pathIn } from '../store/content.js';
import { MANIFEST_FORMAT, type Manifest, type Result, resultOf } from '../store/results.js';
import { ARCHIVE_FORMAT, ARTIFACTS, BadArchive, type Index, NAMES, objectId, type PackedJob } from './format.js';

/** Linux takes none that is longer. */
const LONGEST_PATH = 4096;

type Schema = Readonly<Record<string, unknown>>;

const text: Schema = { type: 'string' };
const list = (items: Schema, minItems = 0): Schema => ({ type: 'array', items, minItems });
const map = (values: Schema | true): Schema => ({ type: 'object', additionalProperties: values });
const record = (required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

const digest: Schema = { type: 'string', pattern: '^[0-9a-f]{64}$' };
const entry: Schema = {
  anyOf: [
    record({ path: text, type: { const: 'folder' }, size: { const: 0 } }),
    record({ path: text, type: { enum: ['file', 'executable'] }, size: { type: 'integer', minimum: 0 }, digest }),
  ],
};
const content = list(entry, 1);

const INDEX = record({
  format: { const: ARCHIVE_FORMAT },
  pipeline: text,
  selection: record({ stages: list(text), plans: list(text), only: list(text) }),
  provenance: record({ graftline: text }, { git: record({ commit: text }) }),
  needs: record({
    programs: list(text),
    probes: list(record({ command: text, output: text })),
    packages: list(text),
    secrets: list(text),
  }),
  leftOut: list(record({ path: text, content })),
  jobs: list(record({ stage: text, variant: map(text), folder: text }, { leftOut: text })),
  files: list(entry),
});

const TEXT_PARTS = ['code', 'inputs', 'files', 'outputs', 'env', 'programs', 'tools'];
const MANIFEST = record(
  {
    format: { const: MANIFEST_FORMAT },
    key: digest,
    parts: record({ ...Object.fromEntries(TEXT_PARTS.map((name) => [name, map(text)])), settings: map(true) }),
    origin: record({ pipeline: text, stage: text, variant: map(text) }),
    sources: map(text),
    outputs: map(record({ fileName: text, content })),
    metrics: map(true),
    created: text,
    seconds: { type: 'number' },
    provenance: map(true),
  },
  { accepted: record({ by: text, changes: list(text) }) },
);

const ajv = new Ajv({ meta: false, validateSchema: false, code: { optimize: false } });

function parse(bytes: Buffer, name: string): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch (error) {
    throw new BadArchive(`${name} is not JSON: ${messageOf(error)}`);
  }
}

function conforming<T>(value: unknown, schema: Schema, name: string): T {
  const validate: ValidateFunction<T> = ajv.compile<T>(schema);
  if (validate(value)) return value;
  throw new BadArchive(`${name} is malformed: ${ajv.errorsText(validate.errors?.slice(-1), { dataVar: '' })}`);
}

/** Down from a folder, with no part that is empty, `.` or `..`. */
export function checkPath(path: string): void {
  if (path.length > LONGEST_PATH) throw new BadArchive(`a path is past the limit of ${LONGEST_PATH} characters`);
  if (path.includes('\0') || path.split('/').some((part) => ['', '.', '..'].includes(part)))
    throw new BadArchive(`the path ${JSON.stringify(path)} could lead out of its folder`);
}

function checkContent(root: string, entries: Content): void {
  if (entries[0].path !== '') throw new BadArchive(`the list of ${root} does not start with its root`);
  for (const each of entries) checkPath(pathIn(root, each));
}

/** Also for a file system that ignores case. */
function checkInProject(path: string): void {
  checkPath(path);
  if (isWithin(path.toLowerCase(), ARTIFACTS))
    throw new BadArchive(`${path} would lie among the results of the project`);
}

function checkSlot({ stage, variant }: Pick<PackedJob, 'stage' | 'variant'>): void {
  const odd = [stage, ...Object.keys(variant)].find((name) => !isName(name));
  if (odd !== undefined) throw new BadArchive(`${JSON.stringify(odd)} is no name of a stage or an axis`);
}

/** Every folder that the entries are or lie in. */
export function foldersOf(entries: readonly Entry[]): Set<string> {
  const folders = new Set(['.']);
  for (const { path, type } of entries) {
    let folder = type === 'folder' ? path : posix.dirname(path);
    for (; !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  return folders;
}

export function readIndex(bytes: Buffer): Index {
  const value = parse(bytes, NAMES.index);
  if (Number((value as Index | null)?.format) > ARCHIVE_FORMAT)
    throw new UsageError('this archive was written by a later Graftline; upgrade to open it');
  const index = conforming<Index>(value, INDEX, NAMES.index);
  for (const { path } of index.files) {
    checkPath(path);
    if (path.startsWith(`${NAMES.project}/`)) checkInProject(path.slice(NAMES.project.length + 1));
    else if (!path.startsWith(`${NAMES.results}/`) && path !== NAMES.crate && path !== NAMES.report)
      throw new BadArchive(`${path} has no place in an archive`);
  }
  const folders = foldersOf(index.files);
  const files = new Set<string>();
  for (const { path } of index.files.filter(({ type }) => type !== 'folder')) {
    if (files.has(path) || folders.has(path)) throw new BadArchive(`${path} is declared twice`);
    files.add(path);
  }
  const needed = index.jobs.flatMap(({ folder }) =>
    [RESERVED_FILES.manifest, RESERVED_FILES.log].map((name) => `${folder}/${name}`),
  );
  const lacking = [NAMES.report, `${NAMES.project}/${index.pipeline}`, ...needed].find((path) => !files.has(path));
  if (lacking) throw new BadArchive(`${lacking} is needed, but not declared`);
  for (const job of index.jobs) checkSlot(job);
  for (const { path, content: entries } of index.leftOut) {
    checkInProject(path);
    checkContent(path, entries);
  }
  return index;
}

/** `held` has the object id of each file under results/, and `declared` each entry by its path. */
export function readPackedManifest(
  bytes: Buffer,
  job: PackedJob,
  held: ReadonlyMap<string, string>,
  declared: ReadonlyMap<string, Entry>,
): Result {
  const name = `${job.folder}/${RESERVED_FILES.manifest}`;
  const manifest = conforming<Manifest>(parse(bytes, name), MANIFEST, name);
  if (keyOf(manifest.parts) !== manifest.key) throw new BadArchive(`the key in ${name} is not that of its parts`);
  if ('id' in manifest || Number.isNaN(Date.parse(manifest.created))) throw new BadArchive(`${name} is malformed`);
  checkSlot(manifest.origin);
  for (const { fileName, content: entries } of Object.values(manifest.outputs)) {
    checkContent(fileName, entries);
    for (const each of job.leftOut === undefined ? entries.filter(({ type }) => type !== 'folder') : []) {
      const path = pathIn(`${job.folder}/${fileName}`, each);
      if (!held.has(objectId(each)) || objectId(declared.get(path) ?? each) !== objectId(each))
        throw new BadArchive(`${path} is not what its job made`);
    }
  }
  return resultOf(manifest);
}
