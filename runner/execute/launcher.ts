/**
 * A small bash that starts jobs, one at a time, in its own session. Forking Node takes longer than a short job, blocks
 * the run meanwhile, and grows with the size of the pipeline.
 */
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { BASH, LOCALE, type Variables } from './environment.js';
import { HAS_PROC } from './processes.js';
import { JOB_FILES } from './wrapper.js';

/**
 * The trap lets it outlive a job's `kill 0`, and is not handed on, as ignoring the signals would be. The locale of commands
 * is loaded once here, for all the forks.
 */
const SCRIPT = `trap 'GRAFTLINE_STOPPED=stopped' TERM INT
LC_ALL=${LOCALE} printf ''
while IFS= read -r -d '' GRAFTLINE_JOB; do
  GRAFTLINE_STOPPED=
  (export GRAFTLINE_JOB; source "$GRAFTLINE_JOB/${JOB_FILES.wrapper}") < /dev/null > /dev/null
  GRAFTLINE_CODE=$? GRAFTLINE_STATUS=$GRAFTLINE_JOB/${JOB_FILES.status}
  [[ -e $GRAFTLINE_STATUS ]] || echo "\${GRAFTLINE_STOPPED:-$GRAFTLINE_CODE}" > "$GRAFTLINE_STATUS"
  echo $GRAFTLINE_CODE
done`;

/** The wrapper's exit code as bash gives it, or else what became of the launcher. */
export type Exit = { readonly code: number } | { readonly failure: string };

export class Launcher {
  readonly #bash: ChildProcessByStdio<Writable, Readable, null>;
  readonly #ended: Promise<Exit>;
  #onExit: (exit: Exit) => void = () => undefined;

  /** Its jobs start with `environment`. */
  constructor(environment: Variables) {
    this.#bash = spawn(BASH, ['--norc', '-c', SCRIPT], {
      cwd: '/',
      env: environment,
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.#ended = new Promise((ended) => {
      this.#bash.on('error', ({ message }) => ended({ failure: `it could not start: ${message}` }));
      this.#bash.on('close', (_, signal) =>
        ended({ failure: signal ? `it was killed by ${signal}` : 'it ended before it could start or finish' }),
      );
    });
    void this.#ended.then((exit) => this.#onExit(exit));
    // The streams are missing when the system has no descriptors left, and break when bash is killed.
    this.#bash.stdin?.on('error', () => undefined);
    this.#bash.stdout?.on('data', (line) => this.#onExit({ code: Number(line) }));
  }

  get pid(): number | undefined {
    return this.#bash.pid;
  }

  get isOpen(): boolean {
    return this.#bash.stdin?.writable === true;
  }

  /** Resolves when the wrapper has ended. Whatever it has left must be ended before the next job. */
  async run(folder: string): Promise<Exit> {
    const exit = await new Promise<Exit>((exited) => {
      this.#onExit = exited;
      this.#bash.stdin?.write(`${folder}\0`);
    });
    // Without /proc, a job's processes can be told only by their group, which the launcher must then leave.
    if (!HAS_PROC) await this.close();
    return exit;
  }

  async close(): Promise<void> {
    this.#bash.stdin?.end();
    await this.#ended;
  }
}
