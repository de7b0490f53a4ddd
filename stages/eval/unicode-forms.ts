/** Text in two Unicode forms looks alike, but neither matches nor gets the same score from a model. */
import type { Job } from '../../runner/stage.js';

export function countDecomposed(lines: readonly string[]): number {
  return lines.filter((line) => line !== line.normalize()).length;
}

export function warnOfMixedForms(files: readonly { path: string; decomposed: number }[], job: Pick<Job, 'warn'>): void {
  const composed = files.find((file) => file.decomposed === 0);
  if (!composed) return;
  for (const { path, decomposed } of files.filter((file) => file.decomposed > 0)) {
    const cause = `${path} is not in Unicode's composed form (NFC) on ${decomposed} of its lines, but ${composed.path} is`;
    job.warn(`${cause}. Letters that look alike may not match; text/normalize mends that.`);
  }
}
