/** Makes a project of an archive: its files, and a new store that is filled from the manifests. */
import { copyFileSync, renameSync } from 'node:fs';
import { RESERVED_FILES } from '../read/work.js';
import { Layout } from '../store/layout.js';
import { type Store, withStore } from '../store/store.js';
import { ARTIFACTS, type LeftOutInput, NAMES, objectId } from './format.js';
import { type Archive, readArchive } from './read.js';
import { supplyInputs } from './supply.js';
import { fillEmptyFolder } from './unfinished.js';

export interface Restoration extends Archive {
  readonly lacking: readonly LeftOutInput[];
  /** From the project: the pipeline's folder among the artifacts, which has the report and the index. */
  readonly view: string;
}

async function fillStore(store: Store, { index, jobs, held }: Archive, unpacked: string): Promise<string> {
  const { layout, objects, results, database } = store;
  const stored = new Set<string>();
  for (const { result, folder, leftOut } of jobs) {
    if (stored.has(result.id)) continue;
    stored.add(result.id);
    results.writeManifest(result);
    renameSync(`${unpacked}/${folder}/${RESERVED_FILES.log}`, `${layout.result(result)}.log`);
    if (leftOut !== undefined) results.markEvicted(result, 'left out of the archive');
    for (const [name, { content }] of leftOut === undefined ? Object.entries(result.outputs) : []) {
      const files = content.map((entry) => `${unpacked}/${held.get(objectId(entry))}`);
      await objects.store(result, name, { content, files }, false);
    }
  }
  const ledger = store.ledgerOf(`${unpacked}/${NAMES.project}/${index.pipeline}`);
  database.transaction(() => {
    ledger.register();
    for (const { stage, variant, result, leftOut } of jobs) {
      results.record(result);
      ledger.noteResult({ stage, variant }, result, leftOut === undefined);
    }
  });
  for (const name of [NAMES.report, NAMES.index]) copyFileSync(`${unpacked}/${name}`, `${ledger.view.root}/${name}`);
  return `${ARTIFACTS}/${ledger.name}`;
}

export function restoreArchive(file: string, folder: string, offers: readonly string[]): Promise<Restoration> {
  return fillEmptyFolder(folder, async (unpacked) => {
    const archive = await readArchive(file, unpacked);
    const project = `${unpacked}/${NAMES.project}`;
    const lacking = await supplyInputs(archive.index.leftOut, offers, project);
    const layout = new Layout(`${project}/${ARTIFACTS}`);
    const view = await withStore(layout, 'write', (store) => fillStore(store, archive, unpacked));
    return { built: project, value: { ...archive, lacking, view } };
  });
}
