/** What an archive says about where its results came from, and about what its reader must bring. */
import { dirname, resolve } from 'node:path';
import { execa } from 'execa';
import { canonicalJson, compareText } from '../digest.js';
import type { Json } from '../stage.js';
import { pathIn } from '../store/content.js';
import type { Result } from '../store/results.js';
import { VERSION } from '../version.js';
import type { Needs, Provenance } from './format.js';
import { pathsOfModule, type Study } from './study.js';

/** The facts of a result's provenance that can change its bytes. */
export const MACHINE_FACTS = ['graftline', 'node', 'system', 'processor', 'engine', 'products'] as const;

const distinct = (texts: readonly string[]): string[] => [...new Set(texts)].sort(compareText);

/** Only the study's own code counts as modified, lest writing the archive into the repository change the next one. */
async function gitState({ project, files, modules }: Study): Promise<Provenance['git']> {
  const { home } = project.pipeline.paths;
  const git = execa({ cwd: home, reject: false, stdin: 'ignore', env: { GIT_OPTIONAL_LOCKS: '0' } });
  const head = await git`git rev-parse --show-cdup HEAD`;
  if (head.failed) return undefined;
  const [up, commit] = head.stdout.split('\n');
  const status =
    await git`git -c core.fsmonitor= status --porcelain -z --no-renames --untracked-files=all --ignored=matching`;
  const changed = new Set(status.stdout.split('\0').flatMap((line) => (line ? resolve(home, up, line.slice(3)) : [])));
  // What git ignores is in no commit either, and a folder of it is listed as a whole.
  const isChanged = (path: string): boolean => changed.has(path) || (path !== '/' && isChanged(dirname(path)));
  const declared = [...files].flatMap(([path, content]) => content.map((entry) => pathIn(path, entry)));
  const code = [...project.pipeline.files, ...declared, ...modules.flatMap(pathsOfModule)];
  return { commit, isModified: status.failed || code.some(isChanged) };
}

export async function provenanceOf(study: Study, results: readonly Result[]): Promise<Provenance> {
  const machines: Record<string, Json[]> = {};
  for (const fact of MACHINE_FACTS) {
    const values = results.flatMap(({ provenance }) => (fact in provenance ? [canonicalJson(provenance[fact])] : []));
    if (values.length > 0) machines[fact] = distinct(values).map((text) => JSON.parse(text));
  }
  return { graftline: VERSION, git: await gitState(study), machines };
}

export function needsOf(study: Study): Needs {
  const parts = study.jobs.map(({ result }) => result.parts);
  const probes = distinct(parts.flatMap(({ tools }) => Object.entries(tools).map((probe) => JSON.stringify(probe))));
  const identities = study.modules.flatMap(({ identity }) => Object.entries(identity));
  const packages = identities.flatMap(([name, version]) =>
    name.startsWith('package ') ? [`${name.slice('package '.length)}@${version}`] : [],
  );
  return {
    programs: distinct(parts.flatMap(({ programs }) => Object.keys(programs))),
    probes: probes
      .map((text): [string, string] => JSON.parse(text))
      .map(([command, digest]) => ({ command, output: study.probes.get(digest) ?? '' })),
    packages: distinct(packages),
    secrets: distinct(study.jobs.flatMap(({ job }) => job.stage.secrets)),
  };
}
