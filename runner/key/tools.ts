/** What a job's surroundings add to its key: the output of its probes, and the programs that it names. */
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { sha256 } from '../digest.js';
import { located, shownPath, UsageError } from '../errors.js';
import { BASH, fixedVariables, maskSecrets, secretsOf, startingEnvironment } from '../execute/environment.js';
import { exportLines, preludeLines, quote } from '../execute/wrapper.js';
import type { Job } from '../expand/job.js';
import { isSystemPath, withoutComments } from '../expand/outside.js';
import { isProgram, isWithin, remove, unlessMissing } from '../files.js';
import type { Stage } from '../read/model.js';
import type { Site } from '../read/site.js';
import { fingerprint } from '../store/content.js';
import type { Hasher } from '../store/hasher.js';
import { ProgramFinder } from './programs.js';
import { questionFor } from './shims.js';

const PROBE_TIMEOUT_MS = 300_000;

/** As much of a job as its programs and probes depend on. A compute node knows no more of it. */
export interface ToolUser extends Pick<Job, 'env' | 'settings' | 'tools' | 'programs'> {
  readonly stage: Pick<Stage, 'place' | 'secrets'> & {
    readonly work: { readonly kind: 'command'; readonly script: string } | { readonly kind: 'built-in' | 'module' };
  };
}

export class Tools {
  /** What each probe printed, by its digest. */
  readonly printed = new Map<string, string>();
  readonly #probes = new Map<string, Promise<string[]>>();
  readonly #finders = new Map<string, ProgramFinder>();
  readonly #questions = new Map<string, string | undefined>();
  readonly #path = startingEnvironment().PATH;

  constructor(
    readonly site: Site,
    readonly hasher: Pick<Hasher, 'scan'>,
    /** Jobs run somewhere below this folder, which may not exist yet. */
    readonly workFolder: string,
  ) {}

  /** Runs a probe as a job would run, but in the given folder. Gives its two output streams. */
  async #run(
    probe: string,
    cwd: string,
    { env, stage }: Pick<ToolUser, 'env' | 'stage'>,
    what: string,
  ): Promise<string[]> {
    const { execa } = await import('execa');
    const home = mkdtempSync(join(tmpdir(), 'graftline-probe-'));
    const secrets = secretsOf(stage.secrets);
    const script = [
      ...preludeLines(this.site, '>/dev/null 2>"$GRAFTLINE_PRELUDE_LOG"'),
      `cd ${quote(cwd)}`,
      ...exportLines({ ...fixedVariables(home), ...env }),
      `exec ${BASH} --norc -euo pipefail -c ${quote(probe)}`,
    ].join('\n');
    const result = await execa(BASH, ['--norc', '-c', script], {
      cwd,
      env: { ...startingEnvironment(), ...secrets, GRAFTLINE_PRELUDE_LOG: `${home}/prelude.log` },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      timeout: PROBE_TIMEOUT_MS,
    });
    const preludeLog = unlessMissing(() => readFileSync(`${home}/prelude.log`, 'utf8')) ?? '';
    remove(home);
    if (!result.failed) return [result.stdout, result.stderr].map((text) => text.replaceAll(home, '~'));
    const cause = result.timedOut
      ? 'it took more than 5 minutes'
      : result.stderr || preludeLog.trim() || `exit code ${result.exitCode}`;
    throw new UsageError(`${what} failed: ${maskSecrets(cause, Object.values(secrets))}`);
  }

  #once(id: unknown[], run: () => Promise<string[]>): Promise<string[]> {
    const text = JSON.stringify(id);
    const output = this.#probes.get(text) ?? run();
    this.#probes.set(text, output);
    return output;
  }

  async probes(job: ToolUser): Promise<Record<string, string>> {
    const digests: Record<string, string> = {};
    const { place, secrets } = job.stage;
    const cwd = dirname(place.file);
    if (job.tools.length > 0) await this.#pathOf(job);
    for (const probe of job.tools) {
      const output = await this.#once([probe, cwd, job.env, secrets], () =>
        this.#run(probe, cwd, job, located(place, `the probe "${probe}"`)),
      );
      digests[probe] = sha256(JSON.stringify(output));
      this.printed.set(digests[probe], output.filter(Boolean).join('\n'));
    }
    return digests;
  }

  async #pathOf({ env, stage }: ToolUser): Promise<string> {
    if (env.PATH !== undefined || !this.site.prelude) return env.PATH ?? this.#path;
    const what = `the prelude in ${shownPath(this.site.file ?? '')}`;
    const [path] = await this.#once([], () =>
      this.#run('echo "$PATH"', dirname(stage.place.file), { env: {}, stage }, what),
    );
    return path;
  }

  async #fingerprint(program: string): Promise<string> {
    return fingerprint((await this.hasher.scan(program)).content);
  }

  /** For a shim, that of the program that it would run for the job, with the name of its version or environment. */
  async #identity(program: string, job: ToolUser): Promise<string> {
    if (!this.#questions.has(program)) this.#questions.set(program, questionFor(program));
    const question = this.#questions.get(program);
    if (!question) return this.#fingerprint(program);
    // Managers look for their settings from the job's folder upwards.
    let cwd = this.workFolder;
    while (!existsSync(cwd)) cwd = dirname(cwd);
    const [target] = await this.#once([question, job.env], () =>
      this.#run(question, cwd, job, located(job.stage.place, `the search for what ${program} runs`)),
    );
    if (!isProgram(target)) return 'a shim for nothing';
    if (isSystemPath(target)) return "a shim for the system's";
    const root = dirname(dirname(program));
    return `${await this.#fingerprint(target)} ${isWithin(target, root) ? relative(root, target) : ''}`.trimEnd();
  }

  async programs(job: ToolUser): Promise<Record<string, string>> {
    const programs: Record<string, string> = {};
    for (const program of job.programs) programs[program] = await this.#identity(program, job);
    if (job.stage.work.kind !== 'command') return programs;
    const path = await this.#pathOf(job);
    const finder = this.#finders.get(path) ?? new ProgramFinder(path);
    this.#finders.set(path, finder);
    // A setting may name the program, as in `with: {tool: spm_train}`.
    const texts = [withoutComments(job.stage.work.script), ...Object.values(job.settings), ...Object.values(job.env)];
    for (const word of new Set(finder.candidatesIn(texts.join('\n')))) {
      const program = finder.find(word);
      if (program) programs[word] = await this.#identity(program, job);
    }
    return programs;
  }
}
