/** Reads an archive once, from its first byte to its last, and believes only what its index has declared. */
import { createHash } from 'node:crypto';
import { closeSync, createReadStream, mkdirSync, openSync, writeFileSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract, type Header } from 'tar-stream';
import { sha256 } from '../digest.js';
import { codeOf, messageOf, shownPath, UsageError } from '../errors.js';
import { faultInSource } from '../expand/sources.js';
import { statOf } from '../files.js';
import { RESERVED_FILES } from '../read/work.js';
import { contentOfText, type Entry, sizeOf } from '../store/content.js';
import { freeBytes } from '../store/disk.js';
import type { Result } from '../store/results.js';
import { formatSize } from '../units.js';
import { checkPath, foldersOf, readIndex, readPackedManifest } from './check.js';
import {
  BadArchive,
  checksumList,
  type Index,
  MOST_INDEX_BYTES,
  MOST_MANIFEST_BYTES,
  NAMES,
  objectId,
  type PackedJob,
} from './format.js';
import { CHUNK_BYTES } from './member.js';
import { ByteProgress } from './progress.js';

/** More than the headers and padding of one entry take. */
const ENTRY_OVERHEAD = 16 * 1024;

export interface Archive {
  readonly index: Index;
  readonly jobs: readonly (PackedJob & { readonly result: Result })[];
  /** By object id, a path in the archive that has an output's bytes. */
  readonly held: ReadonlyMap<string, string>;
  /** The SHA-256 of the file itself. */
  readonly digest: string;
}

type Body = AsyncIterable<Buffer>;

class Contents {
  /** The most bytes that the tar stream may have. */
  allowance = MOST_INDEX_BYTES + ENTRY_OVERHEAD;
  index: Index | undefined;
  readonly held = new Map<string, string>();
  readonly results = new Map<PackedJob, Result>();
  readonly missing = new Set<string>();
  #top: string | undefined;
  readonly #declared = new Map<string, Entry>();
  readonly #jobs = new Map<string, PackedJob>();
  #folders = new Set(['.']);

  /** Without a folder, nothing is written. */
  constructor(readonly folder?: string) {}

  async add(header: Header, body: Body): Promise<void> {
    const { type, size } = header;
    if (type !== 'file' && type !== 'directory') {
      const kind = type === 'link' || type === 'symlink' ? 'a link' : 'neither a file nor a folder';
      throw new BadArchive(`${header.name} is ${kind}`);
    }
    const name = header.name.replace(/^\.\/(?=.)/, '').replace(/\/$/, '');
    checkPath(name);
    const [top, ...rest] = name.split('/');
    const path = rest.join('/') || '.';
    this.#top ??= top;
    if (top !== this.#top) throw new BadArchive(`${name} lies outside the folder ${this.#top}`);
    if (type === 'directory' && this.#folders.has(path) && size === 0) {
      for await (const _ of body);
    } else if (this.index) await this.#addFile(path, header, body);
    else if (path === NAMES.index && type === 'file') await this.#addIndex(size, body);
    else
      throw new BadArchive(`it does not start with ${NAMES.index}, so it is no Graftline archive, or was packed anew`);
  }

  async #addIndex(size: number, body: Body): Promise<void> {
    if (size > MOST_INDEX_BYTES) throw new BadArchive(`its index is past the limit of ${formatSize(MOST_INDEX_BYTES)}`);
    const chunks: Buffer[] = [];
    for await (const chunk of body) chunks.push(chunk);
    const bytes = Buffer.concat(chunks);
    const index = readIndex(bytes);
    const own: Entry = { path: NAMES.index, type: 'file', digest: sha256(bytes), size };
    const checksums = { ...contentOfText(checksumList([own, ...index.files]))[0], path: NAMES.checksums };
    for (const entry of [checksums, ...index.files].filter(({ type }) => type !== 'folder')) {
      this.#declared.set(entry.path, entry);
      this.missing.add(entry.path);
    }
    for (const job of index.jobs) this.#jobs.set(`${job.folder}/${RESERVED_FILES.manifest}`, job);
    const records = new Set(index.jobs.map(({ folder }) => `${folder}/${RESERVED_FILES.log}`));
    for (const [path, entry] of this.#declared) {
      if (path.startsWith(`${NAMES.results}/`) && !records.has(path) && !this.#jobs.has(path))
        this.held.set(objectId(entry), path);
    }
    this.#folders = foldersOf(index.files);
    this.index = index;
    const total = sizeOf([own, checksums, ...index.files]);
    this.allowance = total + ENTRY_OVERHEAD * (this.#declared.size + this.#folders.size + 1);
    if (this.folder === undefined) return;
    const free = freeBytes(this.folder);
    if (total > free)
      throw new UsageError(`the archive holds ${formatSize(total)}, and only ${formatSize(free)} are free`);
    for (const folder of this.#folders) mkdirSync(`${this.folder}/${folder}`, { recursive: true });
    writeFileSync(`${this.folder}/${NAMES.index}`, bytes);
  }

  async #addFile(path: string, { type, size, mode }: Header, body: Body): Promise<void> {
    const entry = type === 'file' ? this.#declared.get(path) : undefined;
    if (!entry) throw new BadArchive(`${path} is not declared in its index`);
    if (!this.missing.delete(path)) throw new BadArchive(`${path} is there twice`);
    if (size !== entry.size) {
      const how = size > entry.size ? 'larger' : 'smaller';
      throw new BadArchive(`${path} is ${how} than declared: ${size} bytes, not ${entry.size}`);
    }
    const isExecutable = entry.type === 'executable';
    if (((mode & 0o100) !== 0) !== isExecutable) throw new BadArchive(`the executable bit of ${path} has changed`);
    const job = this.#jobs.get(path);
    if (job && size > MOST_MANIFEST_BYTES)
      throw new BadArchive(`${path} is past the limit of ${formatSize(MOST_MANIFEST_BYTES)}`);
    const hash = createHash('sha256');
    const kept: Buffer[] = [];
    const file = this.folder && openSync(`${this.folder}/${path}`, 'wx', isExecutable ? 0o777 : 0o666);
    try {
      for await (const chunk of body) {
        hash.update(chunk);
        if (job) kept.push(chunk);
        if (file) writeFileSync(file, chunk);
      }
    } finally {
      if (file) closeSync(file);
    }
    if (hash.digest('hex') !== entry.digest) {
      const what =
        path === NAMES.checksums ? `${path} and ${NAMES.index} disagree` : `${path} does not have its declared SHA-256`;
      throw new BadArchive(`it was altered: ${what}`);
    }
    if (job) this.results.set(job, readPackedManifest(Buffer.concat(kept), job, this.held, this.#declared));
  }
}

/** The complaints of zlib and tar-stream, in our words. The system's own errors, such as a full disk, stay as they are. */
function asFault(error: unknown): unknown {
  if (error instanceof BadArchive || error instanceof UsageError || /^E[A-Z]+$/.test(codeOf(error))) return error;
  const message = messageOf(error);
  if (/unexpected end/i.test(message)) return new BadArchive('it is cut short');
  if (message === 'incorrect header check')
    return new BadArchive('it is no .tar.gz file, or has other bytes after its end');
  return new BadArchive(`it is damaged (${message})`);
}

/** Gives the file's digest. */
async function stream(file: string, size: number, contents: Contents, progress: ByteProgress): Promise<string> {
  const hash = createHash('sha256');
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  const tar = extract();
  const feeding = pipeline(
    createReadStream(file, { highWaterMark: CHUNK_BYTES }),
    async function* (chunks: Body) {
      for await (const chunk of chunks) {
        hash.update(chunk);
        progress.add(chunk.length);
        yield chunk;
      }
    },
    gunzip,
    async function* (chunks: Body) {
      let length = 0;
      for await (const chunk of chunks) {
        yield chunk;
        length += chunk.length;
        // The index may still be on its way to the reader, which then has not raised or lowered the allowance.
        if (length > contents.allowance + 4 * CHUNK_BYTES) throw new BadArchive('it is larger than declared');
      }
      if (gunzip.bytesWritten < size) throw new BadArchive('it has other bytes after its end');
    },
    tar as unknown as Writable,
  );
  const reading = async (): Promise<void> => {
    for await (const entry of tar) await contents.add(entry.header, entry as Body);
  };
  // Each ends the other, and both have ended before anything is cleared away.
  const [read, fed] = await Promise.allSettled([reading(), feeding]);
  const errors = [read, fed].flatMap((each) => (each.status === 'rejected' ? [each.reason] : []));
  if (errors.length > 0)
    throw asFault(errors.find((error) => !/destroyed|premature/i.test(messageOf(error))) ?? errors[0]);
  return hash.digest('hex');
}

/** Checks the whole archive, and with a folder unpacks it there. Throws BadArchive. Nothing of it is executed. */
export async function readArchive(file: string, folder?: string): Promise<Archive> {
  const stats = statOf(file);
  const fault = faultInSource(file, stats, 'file');
  if (fault || !stats?.isFile()) throw new UsageError(fault ?? `${shownPath(file)} is not a file`);
  const contents = new Contents(folder);
  const progress = new ByteProgress(folder ? 'unpacking' : 'checking', stats.size);
  const digest = await stream(file, stats.size, contents, progress).finally(() => progress.clear());
  const { index, missing, results, held } = contents;
  if (!index) throw new BadArchive('it is empty');
  for (const path of missing) throw new BadArchive(`${path} is missing`);
  const jobs = index.jobs.map((job) => {
    const result = results.get(job);
    if (!result) throw new BadArchive(`${job.folder} is declared twice`);
    return { ...job, result };
  });
  return { index, jobs, held, digest };
}
