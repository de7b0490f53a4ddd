/** Fills a new database from the manifests and from the links among the artifacts. */
import { readFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { namesIn, unlessMissing } from '../files.js';
import type { Database } from './database.js';
import { type Layout, STORE_FOLDER } from './layout.js';
import { PIPELINE_MARKER } from './ledger.js';
import { byAge, manifestsIn, type Result, Results } from './results.js';
import { type Slot, View } from './view.js';

export function manifestsOnDisk(layout: Layout): Result[] {
  const folder = layout.folder('results');
  return namesIn(folder)
    .flatMap((name) => manifestsIn(`${folder}/${name}`))
    .sort(byAge);
}

export function rebuildDatabase(layout: Layout, database: Database): void {
  const results = new Results(layout, database);
  const found = manifestsOnDisk(layout);
  for (const result of found) results.record(result);

  const note = (name: string, { stage, variant }: Slot, result: string): void => {
    database.run('REPLACE INTO latest VALUES (?, ?, ?, ?, NULL, NULL)', name, stage, JSON.stringify(variant), result);
  };
  const names = new Map<string, string>();
  for (const name of namesIn(layout.artifacts).filter((name) => name !== STORE_FOLDER)) {
    const file = unlessMissing(() => readFileSync(`${layout.artifacts}/${name}/${PIPELINE_MARKER}`, 'utf8'));
    if (file) names.set(file, name);
  }
  // The manifests say who made each result. The links, where they survive, also say who reused it.
  for (const { origin, id } of found) {
    const name = names.get(origin.pipeline) ?? basename(origin.pipeline, extname(origin.pipeline));
    database.run('INSERT OR IGNORE INTO pipelines VALUES (?, ?)', origin.pipeline, name);
    note(name, origin, id);
  }
  for (const [file, name] of names) {
    database.run('REPLACE INTO pipelines VALUES (?, ?)', file, name);
    for (const shown of new View(layout, name).shownResults()) note(name, shown, shown.result);
  }
}
