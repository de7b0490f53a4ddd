/** Fetches a file whose checksum is known, so that the job's key stands for its content. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile, open, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { proxiedFetch } from '../io/fetch.js';
import type { downloadStage } from './definitions.js';

type DownloadJob = JobOf<typeof downloadStage>;

const ATTEMPTS = 3;
const RETRY_MILLISECONDS = 500;

export async function download(job: DownloadJob): Promise<Metrics> {
  const { url, sha256 } = job.settings;
  // What has arrived outlives a failed or interrupted job, and the next attempt goes on from there.
  const partial = join(job.checkpoint, 'download');
  for (let attempt = 1; ; attempt++) {
    try {
      await fetchRest(job, partial);
      break;
    } catch (error) {
      job.signal.throwIfAborted();
      if (error instanceof InputError) throw error;
      const { message } = ((error as Error).cause ?? error) as Error;
      if (attempt === ATTEMPTS) throw new InputError(`${url}: the download failed ${ATTEMPTS} times: ${message}.`);
      await setTimeout(RETRY_MILLISECONDS * attempt, undefined, { signal: job.signal });
    }
  }

  const digest = createHash('sha256');
  for await (const chunk of createReadStream(partial)) digest.update(chunk);
  const actual = digest.digest('hex');
  const { size } = await stat(partial);
  if (actual === sha256.toLowerCase()) await copyFile(partial, job.outputs.file);
  await rm(partial);
  if (actual !== sha256.toLowerCase()) {
    throw new InputError(
      `${url}: the ${size} bytes that arrived have the SHA-256 ${actual}, but \`sha256\` is ${sha256}.`,
    );
  }
  return { bytes: size };
}

/** Throws InputError for a failure that trying again would not mend. */
async function fetchRest({ settings: { url }, signal, progress }: DownloadJob, path: string): Promise<void> {
  await using file = await open(path, 'a');
  let done = (await file.stat()).size;
  // The checksum is that of the file as it is stored, so the server must not compress it on the way.
  const headers = { 'accept-encoding': 'identity', ...(done > 0 && { range: `bytes=${done}-` }) };
  const response = await proxiedFetch(url, { headers, signal });
  if (!response.ok) {
    await response.body?.cancel();
    // The range begins at the end: the whole file is here already.
    if (response.status === 416 && done > 0) return;
    const answer = `the server answered ${response.status} ${response.statusText}`.trim();
    throw response.status >= 500 || response.status === 429 ? new Error(answer) : new InputError(`${url}: ${answer}.`);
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
