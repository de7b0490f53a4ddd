/** `graftline verify` */
import { existsSync } from 'node:fs';
import type { StoreOptions } from '../api/open.js';
import { shownPath, UsageError } from '../errors.js';
import { print, printJson } from '../report/text.js';
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';
import { verifyStore } from '../store/verify.js';
import { counted } from '../words.js';

export async function verify(archive: string | undefined, options: StoreOptions): Promise<number> {
  if (archive !== undefined) return (await import('./verify-archive.js')).verifyArchive(archive, options);
  const layout = new Layout(options.artifacts);
  if (!existsSync(layout.store))
    throw new UsageError(`there is no store in ${shownPath(layout.artifacts)}; name its folder with --artifacts`);
  const wasLost = !existsSync(layout.database);
  const verdict = await withStore(layout, 'write', verifyStore);
  const { results, damaged } = verdict;
  const repaired = [
    ...(wasLost ? ['the database was lost, and has been rebuilt from the manifests'] : []),
    ...verdict.repaired,
  ];
  const ending =
    damaged.length === 0
      ? 'all are sound'
      : `${counted(damaged.length, 'output')} cannot be served. A run rebuilds what it needs, and gc removes the rest`;
  if (options.json) printJson({ results, repaired, damaged });
  else
    print([
      ...repaired.map((line) => `repaired ${line}`),
      ...damaged.map((line) => `damaged  ${line}`),
      `Checked ${counted(results, 'result')}: ${ending}.`,
    ]);
  return damaged.length === 0 ? 0 : 1;
}
