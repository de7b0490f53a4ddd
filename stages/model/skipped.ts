import type { Job } from '../../runner/stage.js';
import type { Model } from './folder.js';
import type { ReadPairs } from './pairs.js';

export function warnOfSkipped(
  { skipped, source }: ReadPairs,
  folder: string,
  { text }: Model,
  job: Pick<Job, 'warn'>,
): void {
  const why = `an empty side, or one of more than ${text.settings.max_length} pieces`;
  if (skipped > 0) job.warn(`${folder}: ${skipped} of ${skipped + source.count} pairs are left out for ${why}.`);
}
