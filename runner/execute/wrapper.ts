/** job.sh: the one script that every executor runs. It needs nothing but its own folder, and is safe to start twice. */
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Site } from '../read/site.js';
import { BASH, type Variables } from './environment.js';

/** What a job's folder holds. */
export const JOB_FILES = {
  wrapper: 'job.sh',
  command: 'command.sh',
  request: 'stage.json',
  module: 'stage.mjs',
  log: 'job.log',
  /** The exit code, or `stopped`, and a line break. The launcher writes it, unless the wrapper has made the file. */
  status: 'status',
  /** What failed in a subshell, where `errexit` does not end the command. */
  errors: 'errors',
  events: 'events.jsonl',
  metrics: 'metrics.json',
  inputs: 'inputs',
  files: 'files',
  run: 'run',
  home: 'home',
  checkpoint: 'checkpoint',
  /** There while the job is in a cluster's hands. */
  submission: 'submission.json',
} as const;

/** The words that start one of the programs in this folder. */
export const programLine = (name: string): string =>
  `${quote(process.execPath)} ${quote(fileURLToPath(new URL(name, import.meta.url)))}`;

export function quote(text: string): string {
  return /^[\w./:=,+@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function exportLines(variables: Variables): string[] {
  return Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`);
}

/** The prelude starts in the site file's folder, so that `source .venv/bin/activate` works. */
export function preludeLines({ prelude, file = '.' }: Site, redirection = ''): string[] {
  return prelude ? ['set -e', `cd ${quote(dirname(file))}`, `eval ${quote(prelude)} ${redirection}`, 'set +eu'] : [];
}

/**
 * Without the ERR trap, `paste <(zcat missing.gz) x` would succeed. It leaves alone what the command has chosen to
 * tolerate (`set +e`), and a subshell whose reader had enough (141, SIGPIPE).
 */
const STRICT_BASH = `set -Eeuo pipefail; shopt -s inherit_errexit
  graftline_failed() { if [[ $- == *e* && $1 != 141 ]] && ((BASH_SUBSHELL)); then echo "$2 exited with code $1" >> "$GRAFTLINE_ERRORS"; fi; }
  trap 'graftline_failed $? "$BASH_COMMAND"' ERR`;

/** Gives the path of one of the job's files, quoted. */
type Locate = (name: keyof typeof JOB_FILES) => string;

/** The command's own shell is the wrapper once more, with this option. */
function commandBranch(at: Locate): string {
  return `if [[ \${1-} == --command ]]; then
  set --; BASH_ARGV0=${at('command')} BASH_SUBSHELL=0
  export GRAFTLINE_ERRORS=${at('errors')}
  ${STRICT_BASH}
  source ${at('command')}
  exit
fi
`;
}

const newShell = (at: Locate): string =>
  `${quote(BASH)} --norc -c 'source "$@"' ${at('command')} ${at('wrapper')} --command`;

/**
 * Bash runs an executable file that has no "#!" in the process that it has, which it resets "as if a new shell had been
 * invoked" (bash(1), Command Execution). That saves loading bash anew. But a disk may forbid executing, and bash 4 cannot
 * set `$0`.
 */
const resetShell = (at: Locate): string =>
  `[[ -x ${at('wrapper')} ]] && ((BASH_VERSINFO >= 5)) && exec ${at('wrapper')} --command`;

function maskingLines(folder: string, secrets: readonly string[]): string[] {
  const lastLine = `end-of-${folder.slice(-24)}`;
  return [
    `exec > >(exec ${programLine('./mask.js')} ${lastLine} ${secrets.join(' ')}) 2>&1; GRAFTLINE_MASKER=$!`,
    `trap 'echo ${lastLine}; wait $GRAFTLINE_MASKER' EXIT`,
  ];
}

export interface Wrapping {
  readonly folder: string;
  /** Where the job starts, within `run`. */
  readonly cwd: string;
  /** What must exist, empty, at the start. */
  readonly folders: readonly string[];
  readonly hasFiles: boolean;
  readonly isCommand: boolean;
  readonly site: Site;
  readonly variables: Variables;
  readonly secrets: readonly string[];
}

/** A prelude may exit with 0 before the job has run, and the masker must be waited for. */
const staysForJob = ({ site, secrets }: Wrapping): boolean => site.prelude !== '' || secrets.length > 0;

/** Clears what an earlier start has left, and opens the log. */
function openingLines(wrapping: Wrapping, at: Locate): string[] {
  const { folder, folders, hasFiles, secrets } = wrapping;
  const leftovers = (['status', 'run', 'home', 'errors', 'metrics'] as const).map(at);
  return [
    `if [[ -e ${at('log')} || -e ${at('status')} ]]; then`,
    `  rm -rf ${leftovers.join(' ')} && mkdir -p ${folders.map(quote).join(' ')} || exit`,
    'fi',
    `exec < /dev/null >> ${at('log')} 2>&1`,
    ...(staysForJob(wrapping) ? [`: > ${at('status')}`] : []),
    ...(hasFiles ? [`cp -Rp ${at('files')}/. ${at('run')} || exit`] : []),
    ...(secrets.length > 0 ? maskingLines(folder, secrets) : []),
  ];
}

function jobLines(wrapping: Wrapping, at: Locate): string[] {
  const { folder, isCommand } = wrapping;
  const job = isCommand ? newShell(at) : `${programLine('./stage-process.js')} ${quote(folder)}`;
  if (!staysForJob(wrapping)) return [...(isCommand ? [resetShell(at)] : []), `exec ${job}`];
  return [
    "trap 'GRAFTLINE_STOPPED=stopped' TERM INT",
    `[[ $GRAFTLINE_STOPPED ]] || ${job}`,
    'GRAFTLINE_CODE=$?',
    // Appended to the empty file, since ext4 writes a file out at once if it was cut short.
    `echo "\${GRAFTLINE_STOPPED:-$GRAFTLINE_CODE}" >> ${at('status')}`,
    'exit $GRAFTLINE_CODE',
  ];
}

export function wrapperScript(wrapping: Wrapping): string {
  const { folder, cwd, isCommand, site, variables } = wrapping;
  const at: Locate = (name) => quote(`${folder}/${JOB_FILES[name]}`);
  const surroundings = [...preludeLines(site), ...exportLines(variables), `cd ${quote(cwd)} || exit`, 'unset OLDPWD'];
  // The launcher reads this in a subshell. A prelude, which may take long, gets a process that bears the job's mark.
  const ownProcess = site.prelude ? `((BASH_SUBSHELL)) && exec ${quote(BASH)} --norc ${at('wrapper')}\n` : '';
  return `# For bash. With --shell, this opens a shell in the job's folder, with its variables.
${isCommand ? commandBranch(at) : ''}${ownProcess}GRAFTLINE_MODE=\${1-}
set --
if [[ $GRAFTLINE_MODE != --shell ]]; then
  ${openingLines(wrapping, at).join('\n  ')}
fi
${surroundings.join('\n')}
if [[ $GRAFTLINE_MODE == --shell ]]; then exec ${quote(BASH)} --norc; fi
${jobLines(wrapping, at).join('\n')}
`;
}
