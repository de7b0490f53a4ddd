/** `graftline report` */
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { giveWarnings, type ProjectOptions } from '../api/open.js';
import { withStudy } from '../api/study.js';
import { shownPath, UsageError } from '../errors.js';
import type { ReportOptions } from '../page/data.js';
import { studyHtml } from '../page/html.js';
import { secretWarnings } from '../redactor.js';
import { print } from '../report/text.js';
import { formatSize } from '../units.js';

interface Options extends ProjectOptions, ReportOptions {
  readonly output?: string;
}

function checkOutput(path: string): void {
  if (!existsSync(path)) return;
  if (statSync(path).isDirectory()) throw new UsageError(`-o ${path}: it is a folder; name a file in it`);
  if (statSync(path).isFile() && !/\.html?$/i.test(path))
    throw new UsageError(`-o ${path}: that file exists and is no .html, so it is left as it is`);
}

export async function report(file: string, stages: string[], options: Options): Promise<number> {
  if (options.output !== undefined) checkOutput(options.output);
  const { html, folder } = await withStudy(file, stages, options, async (study) => {
    const { pipeline } = study.project;
    giveWarnings(secretWarnings(pipeline), options);
    return {
      html: await studyHtml(study, { ...options, stages }),
      folder: study.store.ledgerOf(pipeline.file).view.root,
    };
  });
  const path = options.output ?? `${folder}/report.html`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, html);
  print([`Wrote ${shownPath(path)} (${formatSize(Buffer.byteLength(html))}).`], process.stderr);
  return 0;
}
