/** `graftline logs` */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openProjectAround, type ProjectOptions } from '../api/open.js';
import { Mistakes, UsageError } from '../errors.js';
import { isSubmitted } from '../execute/submission.js';
import { readFrom } from '../execute/tail.js';
import { JOB_FILES } from '../execute/wrapper.js';
import { jobName } from '../expand/job.js';
import { checkStageNames, readOnly } from '../expand/selection.js';
import { readPipeline } from '../read/pipeline.js';
import { readSite } from '../read/site.js';
import { Surveyor } from '../schedule/survey.js';
import { pastRuns } from '../store/history.js';
import { Layout, shortKey } from '../store/layout.js';
import { slotOf } from '../store/ledger.js';
import { type Store, withStore } from '../store/store.js';
import type { Slot } from '../store/view.js';
import type { QueueNews } from './queue-news.js';

interface Log {
  readonly name: string;
  readonly key: string;
  /** Its result is meant, and not a forced attempt that failed since. */
  readonly isFinished: boolean;
}

/** With `--set` or `--plan` the jobs are keyed afresh. Otherwise the last attempts are meant, whatever has changed since. */
async function logFinder(store: Store, file: string, stage: string, options: ProjectOptions): Promise<() => Log[]> {
  const mistakes = new Mistakes();
  const pipeline = await readPipeline(file, [], new Mistakes());
  checkStageNames(pipeline, [stage], mistakes);
  const only = readOnly(pipeline, options.only ?? [], mistakes);
  mistakes.throwIfAny();
  const toLog = (slot: Slot, key: string | undefined, isFinished = false): Log[] => {
    const isChosen = [...only].every(
      ([axis, labels]) => !(axis in slot.variant) || labels.includes(slot.variant[axis]),
    );
    return key && slot.stage === stage && isChosen ? [{ name: jobName(stage, slot.variant), key, isFinished }] : [];
  };
  if (options.set || options.plan) {
    const survey = await new Surveyor(await openProjectAround(file, [stage], options), store).survey();
    return () => [...survey].flatMap(([job, { keyed }]) => toLog(slotOf(job), keyed?.key));
  }
  return () => {
    const entries = store
      .ledgerOf(resolve(file))
      .entries()
      .filter((entry) => entry.stage === stage);
    return entries.flatMap((entry) =>
      toLog(entry, entry.attempt ?? store.results.byId(entry.result ?? '')?.key, !entry.attempt),
    );
  };
}

/** A job's log moves from its folder to its result, so it is looked for each time. */
function pathOf({ layout, results }: Store, { key, isFinished }: Log): string | undefined {
  const live = `${layout.work(key)}/${JOB_FILES.log}`;
  if (!isFinished && existsSync(live)) return live;
  const result = results.current(key);
  return result && `${layout.result(result)}.log`;
}

async function queueNews(file: string): Promise<QueueNews> {
  const { slurm } = await readSite(resolve(file), new Mistakes());
  return new (await import('./queue-news.js')).QueueNews(slurm.poll);
}

export async function logs(
  file: string,
  stage: string,
  options: ProjectOptions & { follow?: boolean },
): Promise<number> {
  await withStore(new Layout(options.artifacts), 'read', async (store) => {
    const find = await logFinder(store, file, stage, options);
    const offsets = new Map<string, number>();
    let heading = '';
    let news: QueueNews | undefined;
    for (;;) {
      const found = find();
      // Asked before reading, so that the last words of a job that ends now are not missed.
      const names = new Map(found.map(({ key, name }) => [store.layout.work(key), name]));
      if ([...names.keys()].some(isSubmitted)) news ??= await queueNews(file);
      const isRunning = (await news?.tell(names)) || found.some(({ key }) => store.claims.holder(shortKey(key)));
      for (const log of found) {
        const { name, key } = log;
        const path = pathOf(store, log);
        while (path) {
          const id = `${name} ${key}`;
          const bytes = readFrom(path, offsets.get(id) ?? 0);
          if (found.length > 1 && heading !== name && (bytes.length > 0 || !offsets.has(id))) {
            heading = name;
            process.stdout.write(`==> ${name} <==\n`);
          }
          offsets.set(id, (offsets.get(id) ?? 0) + bytes.length);
          if (bytes.length === 0) break;
          await new Promise((written) => process.stdout.write(bytes, written));
        }
      }
      const mayStart =
        offsets.size === 0 &&
        pastRuns(store, store.ledgerOf(resolve(file)).name, 10).some(({ outcome }) => outcome === 'running');
      if (!options.follow || !(isRunning || mayStart)) break;
      await sleep(200);
    }
    if (offsets.size === 0 && !news)
      throw new UsageError(`there is no log of "${stage}": it has not run with those values`);
  });
  return 0;
}
