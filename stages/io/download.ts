/** Fetches one file. What has arrived outlives a failed or interrupted attempt, and the next goes on from there. */
import type { Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { InputError, type Job } from '../../runner/stage.js';
import { causeOf, proxiedFetch } from './fetch.js';

export interface Download {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** A sentence to add when the server refuses. */
  readonly advice?: string;
}

type DownloadJob = Pick<Job, 'signal' | 'progress'>;

const ATTEMPTS = 3;
const RETRY_MILLISECONDS = 500;

/** Only a checksum can tell whether the parts belong together, so the caller must check one. */
export async function downloadTo(path: string, download: Download, job: DownloadJob): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await fetchRest(path, download, job);
    } catch (error) {
      job.signal.throwIfAborted();
      if (error instanceof InputError) throw error;
      if (attempt === ATTEMPTS)
        throw new InputError(`${download.url}: the download failed ${ATTEMPTS} times: ${causeOf(error)}.`);
      await setTimeout(RETRY_MILLISECONDS * attempt, undefined, { signal: job.signal });
    }
  }
}

export async function digestOfFile(path: string, hash: Hash): Promise<string> {
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

/** Throws InputError for a failure that trying again would not mend. */
async function fetchRest(
  path: string,
  { url, headers, advice = '' }: Download,
  { signal, progress }: DownloadJob,
): Promise<void> {
  await using file = await open(path, 'a');
  let done = (await file.stat()).size;
  // The checksum is that of the file as it is stored, so the server must not compress it on the way.
  const asked = { ...headers, 'accept-encoding': 'identity', ...(done > 0 && { range: `bytes=${done}-` }) };
  const response = await proxiedFetch(url, { headers: asked, signal });
  if (!response.ok) {
    await response.body?.cancel();
    // The range begins at the end: the whole file is here already.
    if (response.status === 416 && done > 0) return;
    const answer = `the server answered ${response.status} ${response.statusText}`.trim();
    throw response.status >= 500 || response.status === 429
      ? new Error(answer)
      : new InputError(`${url}: ${answer}. ${advice}`.trim());
  }
  if (response.status !== 206) done = 0;
  await file.truncate(done);
  const length = response.headers.get('content-length');
  const total = length === null ? undefined : done + Number(length);
  for await (const chunk of response.body ?? []) {
    await file.appendFile(chunk);
    done += chunk.length;
    progress({ done, total, detail: `${(done / 1e6).toFixed(1)} MB` });
  }
}
