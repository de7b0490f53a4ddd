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

/** The command's own shell is the wrapper once more, with this option. */
function commandBranch(command: string): string {
  return `if [[ \${1-} == --command ]]; then
  set --; BASH_ARGV0=${command} BASH_SUBSHELL=0
  ${STRICT_BASH}
  source ${command}
  exit
fi
`;
}

const newShell = (wrapper: string, command: string): string =>
  `${quote(BASH)} --norc -c 'source "$@"' ${command} ${wrapper} --command`;

/**
 * Bash runs an executable file that has no "#!" in the process that it has, which it resets "as if a new shell had been
 * invoked" (bash(1), Command Execution). That saves loading bash anew. But a disk may forbid executing, and bash 4 cannot
 * set `$0`.
 */
const resetShell = (wrapper: string): string =>
  `[[ -x ${wrapper} ]] && ((BASH_VERSINFO >= 5)) && exec ${wrapper} --command`;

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

export function wrapperScript({
  folder,
  cwd,
  folders,
  hasFiles,
  isCommand,
  site,
  variables,
  secrets,
}: Wrapping): string {
  const at = (name: keyof typeof JOB_FILES): string => quote(`${folder}/${JOB_FILES[name]}`);
  const surroundings = [...preludeLines(site), ...exportLines(variables), `cd ${quote(cwd)} || exit`, 'unset OLDPWD'];
  const job = isCommand
    ? newShell(at('wrapper'), at('command'))
    : `${programLine('./stage-process.js')} ${quote(folder)}`;
  // A prelude may exit with 0 before the job has run, and the masker must be waited for.
  const staysForJob = site.prelude !== '' || secrets.length > 0;
  // The status is appended to the empty file, since ext4 writes a file out at once if it was cut short.
  const beginning = [
    ...(staysForJob ? [`: > ${at('status')}`] : []),
    ...(hasFiles ? [`cp -Rp ${at('files')}/. ${at('run')} || exit`] : []),
    ...(secrets.length > 0 ? maskingLines(folder, secrets) : []),
  ];
  const ending = staysForJob
    ? [
        "trap 'GRAFTLINE_STOPPED=stopped' TERM INT",
        `[[ $GRAFTLINE_STOPPED ]] || ${job}`,
        'GRAFTLINE_CODE=$?',
        `echo "\${GRAFTLINE_STOPPED:-$GRAFTLINE_CODE}" >> ${at('status')}`,
        'exit $GRAFTLINE_CODE',
      ]
    : [...(isCommand ? [resetShell(at('wrapper'))] : []), `exec ${job}`];
  // The launcher reads this in a subshell. A prelude, which may take long, gets a process that bears the job's mark.
  const ownProcess = site.prelude ? `((BASH_SUBSHELL)) && exec ${quote(BASH)} --norc ${at('wrapper')}\n` : '';
  const leftovers = (['status', 'run', 'home', 'errors', 'metrics'] as const).map(at);
  return `# For bash. With --shell, this opens a shell in the job's folder, with its variables.
${isCommand ? commandBranch(at('command')) : ''}${ownProcess}GRAFTLINE_MODE=\${1-}
set --
if [[ $GRAFTLINE_MODE != --shell ]]; then
  if [[ -e ${at('log')} ]]; then
    rm -rf ${leftovers.join(' ')} && mkdir -p ${folders.map(quote).join(' ')} || exit
  fi
  exec < /dev/null >> ${at('log')} 2>&1
  ${beginning.join('\n  ')}
fi
${surroundings.join('\n')}
if [[ $GRAFTLINE_MODE == --shell ]]; then exec ${quote(BASH)} --norc; fi
${isCommand ? `export GRAFTLINE_ERRORS=${at('errors')}` : ''}
${ending.join('\n')}
`;
}
