/** Runs one stage in this process, without the runner, and pins what it writes. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { Job, Json, Metrics } from '../../runner/stage.js';
import { builtInStages } from '../../stages/index.js';

const root = mkdtempSync(join(tmpdir(), 'graftline-test-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

/** A new folder holding the given files, removed when the process ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A new file with the given content; a list is written one item a line. */
export function file(content: string | Uint8Array | readonly string[], name = 'text'): string {
  const bytes = Array.isArray(content) ? content.map((line) => `${line}\n`).join('') : (content as string | Uint8Array);
  return join(scratch({ [name]: bytes }), name);
}

export interface StageResult {
  name: string;
  folder: string;
  outputs: Record<string, string>;
  metrics: Metrics;
  warnings: string[];
}

export async function runStage(
  name: string,
  inputs: Record<string, string | string[]>,
  given: Record<string, Json> = {},
  overrides: Partial<Job> = {},
): Promise<StageResult> {
  const stage = builtInStages.find((definition) => definition.name === name);
  assert.ok(stage, `no stage ${name}`);
  for (const key of Object.keys(given)) assert.ok(key in stage.settings, `${name} has no setting ${key}`);
  const folder = scratch();
  const outputs: Record<string, string> = {};
  for (const [key, spec] of Object.entries(stage.outputs)) {
    outputs[key] = join(folder, spec.fileName ?? key);
    if (spec.kind === 'folder') mkdirSync(outputs[key]);
  }
  const defaults = Object.fromEntries(Object.entries(stage.settings).map(([key, spec]) => [key, spec.default]));
  const paths = Object.entries(inputs).map(([key, path]) => [key, stage.inputs[key].list ? [path].flat() : path]);
  const warnings: string[] = [];
  const metrics = await stage.run({
    inputs: Object.fromEntries(paths),
    settings: { ...defaults, ...given },
    outputs,
    cpus: 1,
    gpus: 0,
    checkpoint: scratch(),
    signal: new AbortController().signal,
    progress() {},
    warn: (message) => warnings.push(message),
    provenance() {},
    ...overrides,
  });
  return { name, folder, outputs, metrics: metrics ?? {}, warnings };
}

/** Checks a text such as `v1 bpe=1 lines=1 3fa9c2d41b07`: the stage's versions, and a digest of what it made. */
export function assertPinned(result: StageResult, expected: string, made: unknown = everything(result)): void {
  const stage = builtInStages.find((definition) => definition.name === result.name);
  const shared = Object.entries(stage?.shared ?? {}).map(([code, version]) => `${code}=${version}`);
  const digest = createHash('sha256').update(JSON.stringify(made)).digest('hex').slice(0, 12);
  const actual = [`v${stage?.version}`, ...shared.sort(), digest].join(' ');
  const advice = 'If its outputs changed, raise its version or that of the shared code before you pin it again.';
  assert.equal(actual, expected, `${result.name} is now "${actual}". ${advice}`);
}

function everything({ folder, metrics }: StageResult): unknown {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  const files = paths.filter((path) => statSync(path).isFile()).sort();
  return [metrics, files.map((path) => [relative(folder, path), readFileSync(path, 'base64')])];
}
