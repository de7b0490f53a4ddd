/** Hands jobs to `sbatch`, one at a time. A call that failed may still have been accepted, so none is just repeated. */
import { randomBytes } from 'node:crypto';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { remove } from '../../files.js';
import type { Site } from '../../read/site.js';
import type { Store } from '../../store/store.js';
import { secretsOf, type Variables } from '../environment.js';
import type { Launch } from '../executor.js';
import { type Submission, writeSubmission } from '../submission.js';
import { isLinked } from '../supplies.js';
import { programLine, quote } from '../wrapper.js';
import { callSlurm, parseAcceptance, SlurmError } from './commands.js';
import { Exchange } from './exchange.js';
import { orderFor } from './order.js';
import { clustersOf, type Request } from './request.js';
import type { Watcher } from './watcher.js';

export class Submitter {
  #turn: Promise<unknown> = Promise.resolve();
  /** Slurm's refusals by the arguments that met them, so that a mistake is not tried for each job of a grid. */
  readonly #refusals = new Map<string, SlurmError>();

  constructor(
    readonly site: Site,
    readonly store: Store,
    readonly watcher: Watcher,
    /** Waits for a controller that is away, or for room in the queue. */
    readonly isPatient: boolean,
  ) {}

  /** Unless it gives a submission, no job will run and no record is left. Undefined when the run was stopped. */
  submit(launch: Launch, request: Request, variables: Variables): Promise<Submission | SlurmError | undefined> {
    const mine = this.#turn.then(() => this.#persist(launch, request, variables));
    this.#turn = mine.catch(() => undefined);
    return mine;
  }

  async #persist(launch: Launch, request: Request, variables: Variables): Promise<Submission | SlurmError | undefined> {
    const { stop, notify } = launch;
    const asked = request.arguments.join('\0');
    for (let tries = 0; !stop.aborted; tries++) {
      const answer = this.#refusals.get(asked) ?? (await this.#try(launch, request, variables));
      if (!(answer instanceof SlurmError)) return answer;
      if (!answer.mayPass || !this.isPatient) {
        this.#refusals.set(asked, answer);
        return answer;
      }
      if (tries === 0) notify({ type: 'warning', message: `${answer.message}; waiting to try again` });
      const seconds = this.site.slurm.poll * Math.min(4, 2 ** tries / 10);
      await sleep(seconds * 1000, undefined, { signal: stop }).catch(() => undefined);
    }
    return undefined;
  }

  async #try(launch: Launch, request: Request, variables: Variables): Promise<Submission | SlurmError> {
    const { workspace, kill } = launch;
    const { folder } = workspace;
    const intent = this.#intent(launch, request);
    const exchange = new Exchange(folder, intent.name);
    exchange.writeOrder(orderFor(workspace, this.site, request));
    writeSubmission(folder, intent);
    // Slurm takes the log's path as a pattern.
    const log = exchange.log.replaceAll('%', '%%');
    const files = [`--chdir=${folder}`, `--output=${log}`, `--error=${log}`];
    const words = ['--parsable', `--job-name=${intent.name}`, ...files, '--open-mode=append', '--export=ALL'];
    const input = `#!/bin/sh\nexec ${programLine('slurm/node.js')} ${quote(folder)} ${intent.name} ${this.site.slurm.fileWait}\n`;
    let submission: Submission;
    try {
      const call = { input, variables: { ...variables, ...secretsOf(workspace.job.stage.secrets) }, signal: kill };
      submission = { ...intent, ...parseAcceptance(await callSlurm('sbatch', [...request.arguments, ...words], call)) };
    } catch (error) {
      if (!(error instanceof SlurmError)) throw error;
      const found = error.isMissing || kill.aborted ? undefined : await this.watcher.next(intent);
      const id = found instanceof SlurmError ? undefined : found?.id;
      if (id === undefined && exchange.withdraw()) {
        remove(workspace.path('submission'));
        return error;
      }
      submission = { ...intent, id: id ?? exchange.starter };
    }
    writeSubmission(folder, submission);
    this.watcher.hurry();
    return submission;
  }

  #intent({ workspace: { job, keyed }, isForced, earlier }: Launch, request: Request): Submission {
    const { results, layout } = this.store;
    const stored = keyed.inputs.filter(isLinked).flatMap(({ from }) => (from.kind === 'stored' ? from.path : []));
    return {
      format: 1,
      name: `graftline-${job.stage.name.replace(/[^\w.-]/g, '_').slice(0, 40)}-${randomBytes(6).toString('hex')}`,
      cluster: clustersOf(request),
      user: process.getuid?.() ?? 0,
      isForced,
      replaces: results.current(keyed.key as string)?.id,
      reads: stored.map((path) => relative(layout.folder('results'), path).split('/')[1]),
      earlier,
    };
  }
}
