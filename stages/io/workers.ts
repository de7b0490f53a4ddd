/** Runs one function on several cores. The calling thread is one of them, so one core needs no worker at all. */
import type { Tinypool } from 'tinypool';

/** Makes the function that does a task. It runs once in each thread; setup, tasks and results must be cloneable. */
export type Prepare<Setup, Task, Result> = (setup: Setup) => (task: Task) => Result;

export interface Work<Setup, Task, Result> {
  /** The URL (`import.meta.url`) of a module that exports `prepare` under the function's own name. */
  readonly module: string;
  readonly prepare: Prepare<Setup, Task, Result>;
  readonly setup: Setup;
}

/** A worker holds tasks in reserve, since the calling thread cannot feed it while busy with its own. */
const TASKS_PER_WORKER = 3;

export class Workers<Setup, Task, Result> {
  readonly #work: Work<Setup, Task, Result>;
  readonly #workerCount: number;
  #pool?: Promise<Tinypool>;
  #local?: (task: Task) => Result;

  /** Threads start on first need. */
  constructor(work: Work<Setup, Task, Result>, cpus: number) {
    this.#work = work;
    this.#workerCount = Math.max(0, Math.floor(cpus) - 1);
  }

  /**
   * Streams results in the order of their tasks, holding only a few at a time. The first `alone` tasks are done in
   * this thread, so that a small input does not pay for starting others.
   */
  async *map(tasks: AsyncIterable<Task> | Iterable<Task>, alone = 4): AsyncGenerator<Result> {
    const capacity = this.#workerCount * TASKS_PER_WORKER;
    const queue: { result: Promise<Result>; settled: boolean }[] = [];
    let seen = 0;
    let sent = 0;
    for await (const task of tasks) {
      if (++seen > alone && sent < capacity) {
        const entry = { result: (await this.#start()).run(task), settled: false };
        const settle = (): void => {
          entry.settled = true;
          sent--;
        };
        sent++;
        entry.result.then(settle, settle);
        queue.push(entry);
      } else {
        queue.push({ result: Promise.resolve(this.#runHere(task)), settled: true });
        // Lets the workers' replies in, even when the tasks come from memory.
        if (sent > 0) await new Promise(setImmediate);
      }
      while (queue.length > 0 && (queue[0].settled || queue.length > 8 * capacity)) {
        yield queue.splice(0, 1)[0].result;
      }
    }
    for (const { result } of queue) yield result;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#pool)?.destroy();
  }

  #runHere(task: Task): Result {
    this.#local ??= this.#work.prepare(this.#work.setup);
    return this.#local(task);
  }

  #start(): Promise<Tinypool> {
    const { module, prepare, setup } = this.#work;
    this.#pool ??= import('tinypool').then(
      ({ Tinypool }) =>
        new Tinypool({
          filename: new URL('./worker-thread.js', import.meta.url).href,
          workerData: { module, name: prepare.name, setup },
          minThreads: this.#workerCount,
          maxThreads: this.#workerCount,
          concurrentTasksPerWorker: TASKS_PER_WORKER,
        }),
    );
    return this.#pool;
  }
}

/** `Workers.map` on threads that end with the stream. */
export async function* mapOnWorkers<Setup, Task, Result>(
  work: Work<Setup, Task, Result>,
  tasks: AsyncIterable<Task> | Iterable<Task>,
  cpus: number,
  alone?: number,
): AsyncGenerator<Result> {
  await using workers = new Workers(work, cpus);
  yield* workers.map(tasks, alone);
}
