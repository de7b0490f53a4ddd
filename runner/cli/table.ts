/** `graftline table` */

import type { ProjectOptions } from '../api/open.js';
import { withStudy } from '../api/study.js';
import { print } from '../report/text.js';
import type { Look, Table } from '../table/model.js';
import { studyTables, type TableOptions } from '../table/tables.js';

type Format = (tables: readonly Table[], look: Look) => string;

const FORMATS = {
  text: async (): Promise<Format> => (await import('../table/formats/text.js')).textTables,
  markdown: async (): Promise<Format> => (await import('../table/formats/markdown.js')).markdownTables,
  latex: async (): Promise<Format> => (await import('../table/formats/latex.js')).latexTables,
  csv: async (): Promise<Format> => (await import('../table/formats/csv.js')).csvTables,
  json: async (): Promise<Format> => (await import('../table/formats/json.js')).jsonTables,
};

interface Options extends ProjectOptions, TableOptions {
  readonly format: keyof typeof FORMATS;
}

export async function table(file: string, stages: string[], options: Options): Promise<number> {
  const tables = await withStudy(file, stages, options, (study) => studyTables(study, { ...options, stages }));
  if (tables.length === 0) {
    const advice = 'Name a stage to see its numbers, or have a command write JSON to $GRAFTLINE_METRICS.';
    print([`No stage has scores to show. ${advice}`], process.stderr);
  }
  const text = (await FORMATS[options.format]())(tables, options);
  if (text !== '') process.stdout.write(`${text}\n`);
  return 0;
}
