/** Decides from what a job left in its folder whether it succeeded. That a file exists never says so. */
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { messageOf } from '../errors.js';
import { withoutComments } from '../expand/outside.js';
import { isWithin, statOf } from '../files.js';
import { LIMITS } from '../limits.js';
import { literally } from '../patterns.js';
import { fileNameOf } from '../read/model.js';
import type { Metrics } from '../stage.js';
import { formatSize } from '../units.js';
import { maskSecrets } from './environment.js';
import { signalIn } from './processes.js';
import { lastLines } from './tail.js';
import type { Workspace } from './workspace.js';

export function faultInExit(workspace: Workspace): string | undefined {
  const status = statOf(workspace.path('status')) ? readFileSync(workspace.path('status'), 'utf8') : '';
  if (!status.endsWith('\n')) return 'it ended before it could start or finish';
  if (status === 'stopped\n') return 'it was stopped by a signal';
  const code = Number(status);
  const signal = signalIn(code);
  if (signal === 'SIGKILL') return `exit code ${code} (SIGKILL: perhaps it ran out of memory)`;
  if (signal === 'SIGPIPE')
    return `exit code ${code} (SIGPIPE: a reader such as "head" left early; write "head FILE" or "sed -n 1,10p")`;
  if (code !== 0) return `exit code ${code}${signal ? ` (${signal})` : ''}`;
  return statOf(workspace.path('errors')) && `in a subshell, ${lastLines(workspace.path('errors'), 100)[0]}`;
}

export function faultInOutputs({ job, outputs }: Workspace): string | undefined {
  for (const [name, path] of Object.entries(outputs)) {
    const stats = statOf(path);
    const { kind } = job.stage.outputs[name];
    if (!stats) return `it did not write its output "${name}" (${fileNameOf(job.stage.outputs, name)})`;
    if (kind !== 'any' && stats.isDirectory() !== (kind === 'folder')) return `its output "${name}" is not a ${kind}`;
  }
  return undefined;
}

/** An output that the log treats as a folder, although none was made for it. */
export function hintOfFolder({ job, cwd, outputs }: Workspace, log: readonly string[]): string | undefined {
  if (job.stage.work.kind !== 'command') return undefined;
  const text = log.join('\n').replaceAll(`${cwd}/`, '');
  for (const [name, path] of Object.entries(outputs)) {
    const fileName = fileNameOf(job.stage.outputs, name);
    if (!statOf(path) && new RegExp(`(?<![\\w./-])(\\./)?${literally(fileName)}/`).test(text))
      return `for "${name}" to be a folder that exists when the job starts, end it with a slash: "${name}: ${fileName}/"`;
  }
  return undefined;
}

/** Python writes NaN and Infinity, which JSON lacks. They become null, as they do in JavaScript. */
const NOT_FINITE = /"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g;

export function readMetrics(path: string, secrets: readonly string[]): Metrics {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size === 0) return {};
  if (size > LIMITS.metricsBytes)
    throw new Error(`its metrics are past the limit of ${formatSize(LIMITS.metricsBytes)}; make them an output`);
  let text = new TextDecoder().decode(readFileSync(path));
  if (/NaN|Infinity/.test(text)) text = text.replace(NOT_FINITE, (match, word) => (word ? 'null' : match));
  let metrics: unknown;
  try {
    metrics = JSON.parse(text, (_, value) => (typeof value === 'string' ? maskSecrets(value, secrets) : value));
  } catch (error) {
    throw new Error(`what it wrote to $GRAFTLINE_METRICS is not JSON: ${messageOf(error)}`);
  }
  if (typeof metrics === 'object' && metrics !== null && !Array.isArray(metrics)) return metrics as Metrics;
  throw new Error('what it wrote to $GRAFTLINE_METRICS is not a JSON object, such as {"bleu": 31.2}');
}

/** Files of the project that the command, its settings or its log name, and that the job was not given. */
export function undeclaredFiles({ job, cwd }: Workspace, log: readonly string[]): string[] {
  const { work, place } = job.stage;
  if (work.kind === 'built-in') return [];
  const script = work.kind === 'command' ? withoutComments(work.script) : '';
  const text = [script, ...Object.values(job.settings), ...log].join('\n').replaceAll(`${cwd}/`, '');
  const paths = (text.match(/(?<![\w$./-])[\w.-]*[./][\w./-]*\w/g) ?? []).filter((path) => !path.startsWith('/'));
  const modules = [...text.matchAll(/No module named '(\w+)/g)].flatMap(([, name]) =>
    ['.', ...paths.map((path) => dirname(path))].flatMap((folder) => [`${folder}/${name}.py`, `${folder}/${name}`]),
  );
  const outputs = Object.keys(job.stage.outputs).map((name) => fileNameOf(job.stage.outputs, name));
  const isAbsent = (path: string): boolean =>
    !outputs.some((output) => isWithin(path, output)) && !statOf(join(cwd, path));
  return [...new Set([...paths, ...modules].map(normalize))].filter(
    (path) => statOf(join(dirname(place.file), path)) && isAbsent(path),
  );
}
