/** `graftline verify ARCHIVE` */

import type { StoreOptions } from '../api/open.js';
import { BadArchive } from '../archive/format.js';
import { type Archive, readArchive } from '../archive/read.js';
import { leftOutLines } from '../archive/wording.js';
import { shownPath } from '../errors.js';
import { jobName } from '../expand/job.js';
import { print, printJson } from '../report/text.js';
import { sizeOf } from '../store/content.js';
import { formatSize } from '../units.js';
import { counted } from '../words.js';

export async function verifyArchive(file: string, { json }: StoreOptions): Promise<number> {
  let archive: Archive;
  try {
    archive = await readArchive(file);
  } catch (error) {
    if (!(error instanceof BadArchive)) throw error;
    if (json) printJson({ sound: false, fault: error.message });
    print([`error: ${shownPath(file)} is not sound: ${error.message}`], process.stderr);
    return 1;
  }
  const { index, jobs, digest } = archive;
  const accepted = jobs.flatMap(({ stage, variant, result }) =>
    result.accepted ? [`${jobName(stage, variant)}: ${result.accepted.changes.join('; ')}`] : [],
  );
  const files = counted(index.files.filter(({ type }) => type !== 'folder').length + 2, 'file');
  if (json) printJson({ sound: true, sha256: digest, accepted, ...index });
  else
    print([
      ...leftOutLines(index, index.leftOut),
      ...accepted.map((line) => `accepted ${line}`),
      `Checked ${files} of ${counted(jobs.length, 'job')}, ${formatSize(sizeOf(index.files))}: all are sound.`,
      `SHA-256 ${digest}`,
    ]);
  return 0;
}
