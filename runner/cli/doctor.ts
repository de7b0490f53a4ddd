/** `graftline doctor`: tries each thing that a run needs of the machine. */
import { existsSync, linkSync, mkdtempSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { describeEngine } from '../../stages/index.js';
import type { StoreOptions } from '../api/open.js';
import { Mistakes, messageOf, shownPath } from '../errors.js';
import { BASH, startingEnvironment } from '../execute/environment.js';
import { checkSlurm } from '../execute/slurm/check.js';
import { preludeLines } from '../execute/wrapper.js';
import { remove } from '../files.js';
import { chooseExecutor, DEFAULT_SITE, readSite, SITE_FILE } from '../read/site.js';
import { columns, print, printJson } from '../report/text.js';
import { inspectMachine } from '../schedule/capacity.js';
import { Database, networkFileSystem } from '../store/database.js';
import { DISK_FULL, freeBytes, hasNoRoom } from '../store/disk.js';
import { Layout } from '../store/layout.js';
import { formatSize } from '../units.js';
import { VERSION } from '../version.js';
import { counted, listed } from '../words.js';

/** Gives nothing where it does not apply. */
type Check = () => string | undefined | Promise<string | undefined>;

async function checkBash(): Promise<string> {
  const { stdout, failed } = await execa(BASH, ['--norc', '-c', 'echo $BASH_VERSION; shopt -s inherit_errexit'], {
    reject: false,
  });
  if (failed) throw new Error(`commands need bash 4.4 or later, and ${BASH} is ${stdout || 'missing'}`);
  return `${stdout} at ${BASH}`;
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

/** Only a job could tell for sure, and a folder may be shared from this very machine. So this is never a problem. */
function describeSharing({ artifacts }: Layout): string {
  const needed = { 'the artifacts': artifacts, Graftline: fileURLToPath(import.meta.url), Node: process.execPath };
  const onOwnDisk = Object.entries(needed).filter(
    ([, path]) => !networkFileSystem(statfsSync(nearestExisting(path)).type),
  );
  return onOwnDisk.length === 0
    ? 'the artifacts, Graftline and Node are on network file systems'
    : `on this machine's own disk: ${listed(onOwnDisk.map(([name]) => name))}; the nodes must see each at the same path`;
}

function checkArtifacts({ artifacts }: Layout): string {
  const folder = nearestExisting(artifacts);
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

export async function doctor(file: string | undefined, options: StoreOptions & { executor?: string }): Promise<number> {
  let site = DEFAULT_SITE;
  const isAsked = chooseExecutor(site, options.executor) === 'slurm';
  const forCluster =
    (check: Check): Check =>
    () =>
      isAsked || (!options.executor && site.executor === 'slurm') ? check() : undefined;
  const checks: Record<string, Check> = {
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
    slurm: forCluster(() => checkSlurm(site)),
    sharing: forCluster(() => describeSharing(new Layout(options.artifacts))),
    engine: describeEngine,
    python: () => describeTool('python3'),
    compiler: () => describeTool(process.env.CXX || 'c++'),
  };
  const found: { name: string; ok: boolean; detail: string }[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      const detail = await check();
      if (detail !== undefined) found.push({ name, ok: true, detail });
    } catch (error) {
      found.push({ name, ok: false, detail: messageOf(error) });
    }
  }
  if (options.json) printJson({ checks: found });
  else print(columns(found.map(({ name, ok, detail }) => [name, ok ? detail : `PROBLEM: ${detail}`])));
  return found.every(({ ok }) => ok) ? 0 : 1;
}
