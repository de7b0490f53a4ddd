/**
 * One commit of a model on the Hugging Face Hub, by way of the cache that the hub's own clients keep.
 *
 * The library's `downloadFileToCacheDir` checks no digest, lets two jobs write one partial file, and needs a POST
 * request that read-only mirrors refuse. So the library only lists files here.
 */
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, open, realpath, rename, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  getHFHubCachePath,
  getRepoFolderName,
  HUB_URL,
  HubApiError,
  type ListFileEntry,
  listFiles,
  modelInfo,
} from '@huggingface/hub';
import { InputError, type Job } from '../../runner/stage.js';
import { digestOfFile, downloadTo } from '../io/download.js';
import { causeOf, proxiedFetch } from '../io/fetch.js';

type HubJob = Pick<Job, 'signal' | 'progress' | 'checkpoint'>;

const ADVICE = 'Check the name and the revision; a private or gated model needs HF_TOKEN.';

/** The hub names a large file by its SHA-256, and a small one as Git does. */
async function hasDigest(path: string, digest: string): Promise<boolean> {
  const hash =
    digest.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${(await stat(path)).size}\0`);
  return (await digestOfFile(path, hash)) === digest;
}

/** Has `make` write a file under another name, so that no other job sees half of it. */
async function publish(path: string, make: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${randomUUID()}.incomplete`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await make(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

class Repository {
  readonly #access: { hubUrl: string; accessToken?: string; fetch: typeof fetch };
  readonly #cache: string;
  #entries?: ListFileEntry[];

  constructor(
    private readonly name: string,
    private readonly revision: string,
    private readonly job: HubJob,
  ) {
    const { HF_ENDPOINT, HF_TOKEN } = process.env;
    this.#access = {
      hubUrl: (HF_ENDPOINT || HUB_URL).replace(/\/+$/, ''),
      accessToken: HF_TOKEN?.trim(),
      fetch: (url, options) => proxiedFetch(url, { ...options, signal: job.signal }),
    };
    this.#cache = join(getHFHubCachePath(), getRepoFolderName({ type: 'model', name }));
  }

  /** The commit that the revision stands for now. */
  commit(): Promise<string> {
    const { name, revision } = this;
    return this.#ask(async () => (await modelInfo({ ...this.#access, name, revision, additionalFields: ['sha'] })).sha);
  }

  /** Needs no network for what the cache knows already. */
  async find(file: string): Promise<string | undefined> {
    const [path, absence] = ['snapshots', '.no_exist'].map((part) => join(this.#cache, part, this.revision, file));
    if (existsSync(path) && (await hasDigest(path, basename(await realpath(path))))) return path;
    if (existsSync(absence)) return undefined;

    this.#entries ??= await this.#ask(() => this.#list());
    const entry = this.#entries.find((each) => each.type === 'file' && each.path === file);
    if (!entry) {
      await publish(absence, (draft) => writeFile(draft, ''));
      return undefined;
    }
    const digest = entry.lfs?.oid ?? entry.oid ?? '';
    if (!/^[0-9a-f]+$/.test(digest)) throw new InputError(`${this.#access.hubUrl} gives no digest for ${file}.`);
    if (!existsSync(path)) {
      const blob = join(this.#cache, 'blobs', digest);
      if (!existsSync(blob)) await publish(blob, (draft) => this.#download(file, digest, draft));
      await publish(path, (draft) => symlink(join('..', '..', 'blobs', digest), draft));
    }
    if (await hasDigest(path, digest)) return path;
    throw new InputError(`${await realpath(path)} is no longer the ${file} of ${this.name}: delete it, and run again.`);
  }

  async #list(): Promise<ListFileEntry[]> {
    const repo = { type: 'model', name: this.name } as const;
    const entries: ListFileEntry[] = [];
    for await (const entry of listFiles({ ...this.#access, repo, revision: this.revision })) entries.push(entry);
    return entries;
  }

  async #download(file: string, digest: string, draft: string): Promise<void> {
    const { hubUrl, accessToken } = this.#access;
    const url = `${hubUrl}/${this.name}/resolve/${this.revision}/${file}`;
    const headers = accessToken ? { authorization: `Bearer ${accessToken}` } : undefined;
    // No other job writes in the checkpoint, and the next attempt of this one finds the part there.
    const partial = join(this.job.checkpoint, digest);
    await downloadTo(partial, { url, headers, advice: ADVICE }, this.job);
    await copyFile(partial, draft);
    await using copy = await open(draft);
    await copy.sync();
    await rm(partial);
    if (!(await hasDigest(draft, digest))) throw new InputError(`${this.name}/${file} arrived damaged: run again.`);
  }

  async #ask<Answer>(request: () => Promise<Answer>): Promise<Answer> {
    try {
      return await request();
    } catch (error) {
      this.job.signal.throwIfAborted();
      const failure = `${this.name} at ${this.revision} could not be fetched from ${new URL(this.#access.hubUrl).host}`;
      if (!(error instanceof HubApiError)) throw new InputError(`${failure}: ${causeOf(error)}.`);
      const advice = [401, 403, 404].includes(error.statusCode) ? ` ${ADVICE}` : '';
      throw new InputError(`${failure}, which answered ${error.statusCode}.${advice}`);
    }
  }
}

/** Only a commit may stand in a job's key: what a branch or a tag holds can change. */
export async function openRepository(
  name: string,
  revision: string | undefined,
  job: HubJob,
): Promise<(file: string) => Promise<string | undefined>> {
  const isCommit = /^[0-9a-f]{40}$/i.test(revision ?? '');
  const repository = new Repository(name, (isCommit ? revision?.toLowerCase() : revision) ?? 'main', job);
  if (!isCommit) {
    const why = `${name} needs a full commit as its revision, so that the result stays the same when the model changes`;
    throw new InputError(
      `${why}. For ${revision ?? 'main'} as it is now, write revision: ${await repository.commit()}`,
    );
  }
  const found = new Map<string, string | undefined>();
  return async (file) => {
    if (!found.has(file)) found.set(file, await repository.find(file));
    return found.get(file);
  };
}
