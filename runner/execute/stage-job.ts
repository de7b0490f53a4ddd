/** Calls a stage's `run` in this process. A job's own process and `graftline stage` both come through here. */
import type { Job, Json, Metrics, Progress, StageDefinition } from '../stage.js';

export interface StageRequest extends Pick<Job, 'settings' | 'outputs' | 'cpus' | 'gpus' | 'checkpoint'> {
  /** A built-in stage's name. Without one, the module in the job's folder runs. */
  readonly stage?: string;
  readonly inputs: Readonly<Record<string, string | readonly string[]>>;
  /** For each private path, the name that the user knows. */
  readonly knownAs: readonly (readonly [string, string])[];
}

export type StageEvent =
  | { readonly type: 'progress'; readonly progress: Progress }
  | { readonly type: 'warning'; readonly message: string }
  | { readonly type: 'provenance'; readonly facts: Readonly<Record<string, Json>> }
  | { readonly type: 'error'; readonly message: string; readonly isInputError: boolean };

const PROGRESS_EVERY_MS = 200;

/** By name, since a user's module may hold its own copy of the class. */
export function isInputError(error: unknown): error is Error {
  return error instanceof Error && error.name === 'InputError';
}

export function withKnownNames(message: string, { knownAs }: Pick<StageRequest, 'knownAs'>): string {
  const longestFirst = [...knownAs].sort(([a], [b]) => b.length - a.length);
  return longestFirst.reduce((text, [path, name]) => text.replaceAll(path, () => name), message);
}

export async function runStage(
  definition: StageDefinition,
  request: StageRequest,
  emit: (event: StageEvent) => void,
): Promise<Metrics> {
  const { inputs, settings, outputs, cpus, gpus, checkpoint } = request;
  let controller: AbortController | undefined;
  let lastProgress = Number.NEGATIVE_INFINITY;
  const job: Job = {
    inputs: inputs as Job['inputs'],
    settings,
    outputs,
    cpus,
    gpus,
    checkpoint,
    // A stage that never asks for the signal has nothing to save, and is simply ended by it.
    get signal(): AbortSignal {
      if (!controller) {
        controller = new AbortController();
        process.once('SIGINT', () => controller?.abort());
        // On a cluster it may come twice: from Slurm, and passed on by the batch job.
        process.on('SIGTERM', () => controller?.abort());
      }
      return controller.signal;
    },
    progress(progress: Progress): void {
      const now = performance.now();
      if (now - lastProgress < PROGRESS_EVERY_MS && progress.done !== progress.total) return;
      lastProgress = now;
      emit({ type: 'progress', progress });
    },
    warn: (message) => emit({ type: 'warning', message: withKnownNames(message, request) }),
    provenance: (facts) => emit({ type: 'provenance', facts }),
  };
  const metrics = await definition.run(job);
  // A stage that was asked to stop may have cut its work short.
  controller?.signal.throwIfAborted();
  return metrics ?? {};
}
