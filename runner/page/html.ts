/** A study as one HTML file. The same results give the same bytes. */
import { hash } from 'node:crypto';
import { escapeUTF8 } from 'entities';
import { textTables } from '../table/formats/text.js';
import type { Study } from '../table/study.js';
import { pageData, type ReportOptions } from './data.js';
import { Packer } from './packer.js';
import { Privacy } from './privacy.js';
import { pageScript } from './script.js';
import { STYLE } from './style.js';

export async function studyHtml(study: Study, options: ReportOptions): Promise<string> {
  const privacy = new Privacy(study.project.pipeline, study.store.layout.artifacts);
  const packer = new Packer(privacy);
  const [script, [data, tables]] = await Promise.all([pageScript(), pageData(study, options, packer)]);
  const title = escapeUTF8(privacy.inText(data.title));
  // The page may load nothing, and run no script but its own.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${hash('sha256', script, 'base64')}'`;
  const plain = textTables(JSON.parse(packer.json(tables)), { ...data.look, width: Number.MAX_SAFE_INTEGER });
  return [
    '<!doctype html>',
    '<html lang="en">',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${title}: results</title>`,
    '<link rel="icon" href="data:,">',
    `<style>${STYLE}</style>`,
    '<body>',
    `<noscript><h1>${title}</h1><pre>${escapeUTF8(plain)}</pre><p>The rest needs JavaScript.</p></noscript>`,
    `<script type="application/json" id="data">${packer.json(data).replaceAll('<', '\\u003c')}</script>`,
    ...(await packer.finish()).map(
      ([id, part]) => `<script type="application/octet-stream" id="part-${id}">${part}</script>`,
    ),
    `<script type="module">${script}</script>`,
    '</html>',
    '',
  ].join('\n');
}
