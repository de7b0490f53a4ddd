/** Keeps old results under new keys, on a person's word that an edit of code was harmless. */
import { copyFileSync, existsSync } from 'node:fs';
import { Mistakes } from '../errors.js';
import { type Job, nameOf } from '../expand/job.js';
import { changesSince } from '../key/explain.js';
import type { Keyed } from '../key/keyer.js';
import { slotOf } from '../store/ledger.js';
import { type Result, resultOf } from '../store/results.js';
import type { Surveyor } from './survey.js';

export interface Accepted {
  readonly job: Job;
  readonly earlier: Result;
  readonly result: Result;
}

/** The result to record for a job that is not cached, or why there can be none. */
async function vouch(
  surveyor: Surveyor,
  job: Job,
  earlier: Result,
  keyed: Keyed,
  by: string,
): Promise<Result | string> {
  const sources = surveyor.keyer.sourcesOf(keyed);
  const changes = changesSince(earlier, keyed, sources);
  const real = changes.filter(({ isCode }) => !isCode).map(({ words }) => words);
  if (real.length > 0) return `${real.join('; ')}. Only edits of code can be accepted, not of data or settings`;
  if (keyed.key === undefined) return 'a stage that it reads is stale; run or accept that first';
  if (await surveyor.store.objects.damagedOutput(earlier)) return 'its old outputs are no longer in the store';
  const { id, ...manifest } = earlier;
  // A mark is never lost by accepting again.
  const all = new Set([...(earlier.accepted?.changes ?? []), ...changes.map(({ words }) => words)]);
  return resultOf({
    ...manifest,
    key: keyed.key,
    parts: keyed.parts,
    origin: { pipeline: surveyor.ledger.pipeline, ...slotOf(job) },
    sources,
    created: new Date().toISOString(),
    accepted: { from: id, by, changes: [...all] },
  });
}

async function record({ store, ledger }: Surveyor, { job, earlier, result }: Accepted): Promise<void> {
  for (const output of Object.keys(result.outputs)) {
    await store.objects.relink(earlier, output);
    await store.objects.restore(result, output);
  }
  store.results.writeManifest(result);
  const [from, to] = [earlier, result].map((each) => `${store.layout.result(each)}.log`);
  if (existsSync(from)) copyFileSync(from, to);
  store.results.record(result);
  ledger.noteResult(slotOf(job), result);
}

/** Accepts every job of the stages that has an old result, or refuses and accepts none. */
export async function acceptStages(surveyor: Surveyor, stages: ReadonlySet<string>, by: string): Promise<Accepted[]> {
  const { store, ledger, project } = surveyor;
  const mistakes = new Mistakes();
  const results = new Map<Job, Result | undefined>();
  const accepted: Accepted[] = [];
  for (const job of project.jobs) {
    const { keyed, result, reason } = await surveyor.assess(job, (parent) => results.get(parent));
    results.set(job, result);
    const last = ledger.get(slotOf(job))?.result;
    const earlier = last && !result && stages.has(job.stage.name) ? store.results.byId(last) : undefined;
    if (!earlier) continue;
    const vouched = keyed ? await vouch(surveyor, job, earlier, keyed, by) : reason;
    if (typeof vouched === 'string') mistakes.add(undefined, `cannot accept ${nameOf(job)}: ${vouched}`);
    else {
      accepted.push({ job, earlier, result: vouched });
      results.set(job, earlier);
    }
  }
  for (const name of stages) {
    const jobs = project.jobs.filter(({ stage }) => stage.name === name);
    if (!jobs.some((job) => results.get(job) || ledger.get(slotOf(job))?.result)) {
      mistakes.add(undefined, `cannot accept ${name}: it has no earlier result to keep`);
    }
  }
  mistakes.throwIfAny();
  ledger.register();
  for (const each of accepted) await record(surveyor, each);
  return accepted;
}
