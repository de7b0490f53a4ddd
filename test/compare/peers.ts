/** The field's own tools, installed from PyPI on first need into a virtual environment outside the repository. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { lock } from 'proper-lockfile';

export const PEERS = ['sacrebleu==2.6.0', 'sacremoses==0.2.0', 'subword-nmt==0.3.8', 'sentencepiece==0.2.3'];

/** Makes Python read and write UTF-8 whatever the locale. */
export const PYTHON_ENVIRONMENT = { PYTHONUTF8: '1' };

/** The path of a program in the environment that holds the packages: `python`, `sacrebleu`, `subword-nmt`. */
export async function peerProgram(name: string, packages: readonly string[] = PEERS): Promise<string> {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const digest = createHash('sha256').update(packages.join(' ')).digest('hex').slice(0, 12);
  const folder = join(cache, 'graftline', `peers-${digest}`);
  const marker = join(folder, 'installed.txt');
  if (!existsSync(marker)) {
    mkdirSync(folder, { recursive: true });
    // Test files run side by side, and only one of them may install.
    const release = await lock(folder, { retries: { retries: 900, factor: 1, minTimeout: 1000 } });
    try {
      if (!existsSync(marker)) {
        await execa('python3', ['-m', 'venv', '--clear', folder]);
        await execa(join(folder, 'bin', 'pip'), ['install', '--quiet', ...packages]);
        writeFileSync(marker, `${packages.join('\n')}\n`);
      }
    } finally {
      await release();
    }
  }
  return join(folder, 'bin', name);
}

/** Runs the body of a Python function on a JSON value, which it knows as `data`, and gives what it returns. */
export async function python<Result>(body: string, data: unknown, packages?: readonly string[]): Promise<Result> {
  const program = [
    'import json, sys',
    'def main(data):',
    ...body.split('\n').map((line) => `    ${line}`),
    'json.dump(main(json.load(sys.stdin)), sys.stdout)',
  ].join('\n');
  const options = { input: JSON.stringify(data), env: PYTHON_ENVIRONMENT, maxBuffer: 2 ** 29 };
  const { stdout } = await execa(await peerProgram('python', packages), ['-c', program], options);
  return JSON.parse(stdout);
}

/** The options of a test that needs the real corpora: it is skipped unless GRAFTLINE_DATA names their folder. */
export const withRealData = { skip: process.env.GRAFTLINE_DATA ? false : 'GRAFTLINE_DATA is not set' };

/** The path of a file of the real corpora, such as `wmt14/de-en/test.de`, which may lie there gzipped. */
export function dataPath(name: string, folder = process.env.GRAFTLINE_DATA ?? ''): string {
  const path = join(folder, name);
  return existsSync(path) ? path : `${path}.gz`;
}

/** The text of such a file, read without our own reader. */
export function dataText(name: string, folder?: string): string {
  const path = dataPath(name, folder);
  return (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString();
}

export function dataLines(name: string, folder?: string): string[] {
  return dataText(name, folder).split('\n').slice(0, -1);
}
