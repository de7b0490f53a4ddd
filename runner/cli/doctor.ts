/** `graftline doctor`: tries each thing that a run needs of the machine. */
import { existsSync, linkSync, mkdtempSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { describeEngine } from '../../stages/index.js';
import { Mistakes, messageOf, shownPath } from '../errors.js';
import { BASH, startingEnvironment } from '../execute/environment.js';
import { preludeLines } from '../execute/wrapper.js';
import { DEFAULT_SITE, readSite, SITE_FILE } from '../read/site.js';
import { columns, print, printJson } from '../report/text.js';
import { inspectMachine } from '../schedule/capacity.js';
import { Database, networkFileSystem } from '../store/database.js';
import { DISK_FULL, freeBytes, hasNoRoom } from '../store/disk.js';
import { Layout, remove } from '../store/layout.js';
import { formatSize } from '../units.js';
import { VERSION } from '../version.js';
import { counted } from '../words.js';
import type { StoreOptions } from './options.js';

async function checkBash(): Promise<string> {
  const { stdout, failed } = await execa(BASH, ['--norc', '-c', 'echo $BASH_VERSION; shopt -s inherit_errexit'], {
    reject: false,
  });
  if (failed) throw new Error(`commands need bash 4.4 or later, and ${BASH} is ${stdout || 'missing'}`);
  return `${stdout} at ${BASH}`;
}

function checkArtifacts({ artifacts }: Layout): string {
  let folder = artifacts;
  while (!existsSync(folder)) folder = dirname(folder);
  if (hasNoRoom(folder)) throw new Error(DISK_FULL);
  const trial = mkdtempSync(join(folder, '.graftline-doctor-'));
  const notes = [`${shownPath(artifacts)}, ${formatSize(freeBytes(folder))} free`];
  try {
    writeFileSync(join(trial, 'file'), '');
    symlinkSync('file', join(trial, 'link'));
    new Database(join(trial, 'trial.db')).close();
    try {
      linkSync(join(trial, 'file'), join(trial, 'other'));
    } catch {
      notes.push('no hard links, so outputs take twice the space');
    }
  } finally {
    remove(trial);
  }
  const network = networkFileSystem(statfsSync(folder).type);
  return [...notes, ...(network ? [`on ${network}, so SQLite keeps a rollback journal`] : [])].join(', ');
}

/** Only the engine's installation needs these. */
async function describeTool(program: string): Promise<string> {
  const { stdout, failed } = await execa(program, ['--version'], { reject: false });
  return failed ? `${program} is missing; "graftline setup" needs it` : stdout.split('\n')[0];
}

export async function doctor(file: string | undefined, options: StoreOptions): Promise<number> {
  let site = DEFAULT_SITE;
  const checks: Record<string, () => string | Promise<string>> = {
    graftline: () => `${VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`,
    bash: checkBash,
    async site() {
      const mistakes = new Mistakes();
      site = await readSite(file && resolve(file), mistakes);
      mistakes.throwIfAny();
      const script = preludeLines(site).join('\n');
      const { failed, stderr } = await execa(BASH, ['--norc', '-c', script], {
        env: startingEnvironment(),
        extendEnv: false,
        stdin: 'ignore',
        reject: false,
      });
      if (failed) throw new Error(`the prelude in ${shownPath(site.file ?? '')} fails: ${stderr}`);
      return site.file ? shownPath(site.file) : `no ${SITE_FILE}, and none is needed`;
    },
    async capacity() {
      const { cpus, memory, gpus } = await inspectMachine(site, true);
      return `${counted(cpus, 'core')}, ${formatSize(memory)} of memory, ${counted(gpus.length, 'GPU')}`;
    },
    artifacts: () => checkArtifacts(new Layout(options.artifacts)),
    engine: describeEngine,
    python: () => describeTool('python3'),
    compiler: () => describeTool(process.env.CXX || 'c++'),
  };
  const found: { name: string; ok: boolean; detail: string }[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      found.push({ name, ok: true, detail: await check() });
    } catch (error) {
      found.push({ name, ok: false, detail: messageOf(error) });
    }
  }
  if (options.json) printJson({ checks: found });
  else print(columns(found.map(({ name, ok, detail }) => [name, ok ? detail : `PROBLEM: ${detail}`])));
  return found.every(({ ok }) => ok) ? 0 : 1;
}
