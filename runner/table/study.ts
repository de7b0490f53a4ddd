/** A project with its stored results, and the way into those through their stages' inspectors. */
import { messageOf } from '../errors.js';
import { type Job, nameOf } from '../expand/job.js';
import type { Project } from '../project.js';
import type { Evidence, Finished, Inspector, Matrix, Sentences } from '../stage.js';
import type { Store } from '../store/store.js';
import { definitionOf } from './columns.js';
import { readStandings, type Standing, type Standings } from './standing.js';

export class Study {
  /** What could not be read. The numbers are still shown, without what that would have added. */
  readonly warnings = new Set<string>();
  readonly #evidence = new Map<Job, Evidence | undefined>();

  private constructor(
    readonly project: Project,
    readonly store: Store,
    readonly standings: Standings,
  ) {}

  static async open(project: Project, store: Store): Promise<Study> {
    return new Study(project, store, await readStandings(project, store));
  }

  standingOf(job: Job): Standing {
    return this.standings.get(job) as Standing;
  }

  async evidence(job: Job): Promise<Evidence | undefined> {
    if (!this.#evidence.has(job))
      this.#evidence.set(job, await this.#inspect(job, 'statistics', (inspector, it) => inspector.evidence?.(it)));
    return this.#evidence.get(job);
  }

  sentences(job: Job): Promise<Sentences | undefined> {
    return this.#inspect(job, 'sentences', (inspector, it) => inspector.sentences?.(it));
  }

  async matrices(job: Job): Promise<Matrix[]> {
    return (await this.#inspect(job, 'matrices', (inspector, it) => inspector.matrices?.(it))) ?? [];
  }

  async #inspect<T>(
    job: Job,
    what: string,
    look: (inspector: Inspector, finished: Finished) => Promise<T> | undefined,
  ): Promise<T | undefined> {
    const inspector = definitionOf(job.stage)?.inspect;
    const finished = inspector && this.#finished(job);
    try {
      return finished && (await look(inspector, finished));
    } catch (error) {
      const evicted = [job, ...job.parents].find((each) => {
        const { result } = this.standingOf(each);
        return result && this.store.results.isEvicted(result);
      });
      this.warnings.add(
        evicted
          ? `cannot read the ${what} of ${job.stage.name}: the outputs of ${evicted.stage.name} are no longer in the store`
          : `cannot read the ${what} of ${nameOf(job)}: ${messageOf(error)}`,
      );
      return undefined;
    }
  }

  #finished(job: Job): Finished | undefined {
    const { result, keyed } = this.standingOf(job);
    if (!result || !keyed) return undefined;
    const definition = definitionOf(job.stage);
    const inputs: Record<string, string | string[]> = {};
    for (const [name, input] of job.inputs) {
      const paths = keyed.inputs.flatMap(({ name: own, from }) =>
        'path' in from && (own === name || own.startsWith(`${name}/`)) ? from.path : [],
      );
      if (input.kind === 'gather' || paths.length === 0) continue;
      inputs[name] = input.kind === 'list' || definition?.inputs[name].list ? paths : paths[0];
    }
    return {
      uses: definition?.name,
      inputs: inputs as Finished['inputs'],
      settings: job.settings,
      outputs: Object.fromEntries(
        Object.keys(result.outputs).map((name) => [name, this.store.objects.outputPath(result, name)]),
      ),
      metrics: result.metrics,
      makerOf: (name) => {
        const input = job.inputs.get(name);
        return input?.kind === 'output' ? this.#finished(input.job) : undefined;
      },
    };
  }
}
