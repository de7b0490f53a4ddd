/** The page's script: client/ and the libraries that it imports, as one text with their licences. */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { compareText } from '../digest.js';
import { groupBy } from '../groups.js';

const ENTRY = fileURLToPath(new URL('client/main.js', import.meta.url));

function noticesFor(folders: readonly string[]): string {
  const packages = folders.map((folder) => {
    const files = readdirSync(folder).filter((name) => /^(un)?licen[cs]e/i.test(name));
    const text = files.map((name) => readFileSync(join(folder, name), 'utf8').trim()).join('\n');
    return { name: folder.split('node_modules/').at(-1) as string, text };
  });
  packages.sort((a, b) => compareText(a.name, b.name));
  const notices = [...groupBy(packages, ({ text }) => text)].map(
    ([text, own]) => `${own.map(({ name }) => name).join(', ')}\n${text}`,
  );
  return `/*\n${notices.join('\n\n').replaceAll('*/', '* /')}\n*/`;
}

export async function pageScript(): Promise<string> {
  const { outputFiles, metafile } = await build({
    entryPoints: [ENTRY],
    absWorkingDir: dirname(ENTRY),
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    format: 'esm',
    target: 'es2022',
    tsconfigRaw: {},
    logLevel: 'silent',
  });
  const used = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = used.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = noticesFor([...new Set(folders)].map((folder) => join(dirname(ENTRY), folder)));
  // A browser reads a carriage return as a line feed, which would spoil the script's digest.
  return `${outputFiles[0].text}${notices.replaceAll('\r', '')}`;
}
