/** `graftline history` */
import { resolve } from 'node:path';
import type { StoreOptions } from '../api/open.js';
import { UsageError } from '../errors.js';
import { quote } from '../execute/wrapper.js';
import { jobName } from '../expand/job.js';
import { columns, indented, print, printJson } from '../report/text.js';
import { pastRuns, type RunRecord } from '../store/history.js';
import { Layout } from '../store/layout.js';
import { withStore } from '../store/store.js';
import { formatDuration } from '../units.js';

const timeOf = (seconds: number | undefined): string => (seconds === undefined ? '' : formatDuration(seconds));

function rowOf({ id, started, seconds, outcome, cached, jobs, arguments: words }: RunRecord): string[] {
  const counts = ['ran', 'failed', 'blocked'].map((status) =>
    String(jobs.filter((job) => job.status === status).length),
  );
  // Swedish dates are in ISO order, in the local time zone.
  return [
    String(id),
    new Date(started).toLocaleString('sv'),
    timeOf(seconds),
    outcome,
    String(cached),
    ...counts,
    words.map(quote).join(' '),
  ];
}

export async function history(
  file: string | undefined,
  options: StoreOptions & { limit: number; run?: number },
): Promise<number> {
  const runs = await withStore(new Layout(options.artifacts), 'read', async (store) => {
    const pipeline = file && store.ledgerOf(resolve(file)).name;
    return pastRuns(store, pipeline, options.limit, options.run);
  });
  if (options.run !== undefined && runs.length === 0) throw new UsageError(`there is no run ${options.run}`);
  if (options.json) printJson({ runs });
  else if (runs.length === 0) print(['No runs yet.']);
  else {
    print(
      columns([
        ['run', 'started', 'took', 'outcome', 'cached', 'ran', 'failed', 'blocked', 'command'],
        ...runs.map(rowOf),
      ]),
    );
    const jobs = options.run === undefined ? [] : runs[0].jobs;
    print(
      indented(
        columns(jobs.map((job) => [job.status, jobName(job.stage, job.variant), timeOf(job.seconds), job.reason])),
      ),
    );
  }
  return 0;
}
