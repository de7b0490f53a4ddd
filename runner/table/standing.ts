/** Where each job stands: whether it has a result that may be quoted, and if not, why. */
import { type Job, nameOf } from '../expand/job.js';
import type { Keyed } from '../key/keyer.js';
import type { Project } from '../project.js';
import { type Assessment, Surveyor } from '../schedule/survey.js';
import { shortKey } from '../store/layout.js';
import { slotOf } from '../store/ledger.js';
import type { Result } from '../store/results.js';
import type { Store } from '../store/store.js';
import type { State } from './model.js';

export interface Standing {
  /** The job's position in the project. */
  readonly index: number;
  readonly state: State;
  readonly reason?: string;
  readonly result?: Result;
  /** The last result of a job that has no current one. */
  readonly earlier?: Result;
  readonly keyed?: Keyed;
}

/** In the project's order. */
export type Standings = ReadonlyMap<Job, Standing>;

/** What is known of a job on its own. */
export interface Finding extends Pick<Standing, 'result' | 'earlier' | 'keyed' | 'reason'> {
  readonly failure?: string;
  readonly isRunning?: boolean;
}

/** Passes on to each job the failures and acceptances of those that it follows from. */
export function standingsOf(findings: ReadonlyMap<Job, Finding>): Standings {
  const standings = new Map<Job, Standing>();
  for (const [job, { failure, isRunning, reason, ...found }] of findings) {
    const inherited = (state: State): string | undefined =>
      job.parents.map((parent) => standings.get(parent)).find((parent) => parent?.state === state)?.reason;
    const judge = (): [State, string?] => {
      if (found.result) {
        const { accepted } = found.result;
        const mark = accepted
          ? `${nameOf(job)} was accepted by ${accepted.by}: ${accepted.changes.join('; ')}`
          : inherited('accepted');
        return mark ? ['accepted', mark] : ['done'];
      }
      if (isRunning) return ['running', `${nameOf(job)} is running now`];
      const cause = failure ? `${nameOf(job)} failed: ${failure.split('\n')[0]}` : inherited('failed');
      if (cause) return ['failed', cause];
      const first = inherited('running') ?? inherited('stale') ?? inherited('missing');
      return [found.earlier ? 'stale' : 'missing', first ?? `${nameOf(job)}: ${reason}`];
    };
    const [state, why] = judge();
    standings.set(job, { index: standings.size, state, reason: why, ...found });
  }
  return standings;
}

/** A result whose bytes `gc` has dropped still has its metrics, and still keys what follows from it. */
function currentResult({ result, keyed }: Assessment, { results }: Store): Result | undefined {
  if (result || keyed?.key === undefined) return result;
  const stored = results.current(keyed.key);
  return stored && results.isEvicted(stored) ? stored : undefined;
}

export async function readStandings(project: Project, store: Store): Promise<Standings> {
  const surveyor = new Surveyor(project, store);
  const { ledger } = surveyor;
  // By key, since only one of several jobs with the same key is attempted.
  const failures = new Map(ledger.entries().flatMap(({ attempt, failure }) => (failure ? [[attempt, failure]] : [])));
  const findings = new Map<Job, Finding>();
  for (const job of project.jobs) {
    const assessment = await surveyor.assess(job, (parent) => findings.get(parent)?.result);
    const { keyed, reason } = assessment;
    const result = currentResult(assessment, store);
    if (result) {
      findings.set(job, { result, keyed });
      continue;
    }
    const last = ledger.get(slotOf(job))?.result;
    findings.set(job, {
      keyed,
      reason,
      earlier: last ? store.results.byId(last) : undefined,
      failure: keyed ? keyed.key && failures.get(keyed.key) : reason,
      isRunning: keyed?.key !== undefined && Boolean(store.claims.holder(shortKey(keyed.key))),
    });
  }
  return standingsOf(findings);
}
