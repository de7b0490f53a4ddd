/** `npm run bench -- text [--data DIR] [ROW...]`: the text, alignment and scoring stages beside the field's tools. */
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { scoreRows } from './score-rows.js';
import { textRows } from './text-rows.js';
import { Bench, printHeader } from './timing.js';

export async function bench(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: { data: { type: 'string' } }, allowPositionals: true });
  const data = values.data ?? process.env.GRAFTLINE_DATA ?? '';
  const rows = [...textRows, ...scoreRows];
  const names = rows.map((row) => row.name);
  if (!existsSync(data) || positionals.some((name) => !names.includes(name))) {
    if (!existsSync(data)) console.error('Name the folder of the corpora with --data or GRAFTLINE_DATA.');
    console.error(`Usage: npm run bench -- text [--data DIR] [${names.join('|')}]...`);
    process.exitCode = 2;
    return;
  }

  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
  printHeader();
  for (const row of rows.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
    const folder = mkdtempSync(join(tmpdir(), 'graftline-bench-'));
    try {
      await row.run(new Bench(resolve(data), folder));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
