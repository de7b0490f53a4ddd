/** Fetches a file whose checksum is known, so that the job's key stands for its content. */
import { createHash } from 'node:crypto';
import { copyFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { digestOfFile, downloadTo } from '../io/download.js';
import type { downloadStage } from './definitions.js';

export async function download(job: JobOf<typeof downloadStage>): Promise<Metrics> {
  const { url, sha256 } = job.settings;
  const partial = join(job.checkpoint, 'download');
  await downloadTo(partial, { url }, job);
  const actual = await digestOfFile(partial, createHash('sha256'));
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
