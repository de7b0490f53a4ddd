/**
 * A program: the batch job itself. It runs job.sh just as a local run would, passes on Slurm's signals, and reports
 * through a file. It needs no network, no database and none of Slurm's programs.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { namesIn, unlessMissing } from '../../files.js';
import { jobEnvironment, secretsOf } from '../environment.js';
import { LocalExecutor } from '../local.js';
import { machineFacts } from '../machine.js';
import { readMetrics } from '../verdict.js';
import { JOB_FILES } from '../wrapper.js';
import { Exchange, type Order, type Report, START_LINE } from './exchange.js';
import { faultInSources, isSeen, listingOf, waitFor } from './files.js';
import { faultInTools } from './order.js';

const [, , folder, name, fileWait] = process.argv;
const { SLURM_JOB_ID: id = '', SLURM_RESTART_COUNT: restarts = '0' } = process.env;
const exchange = new Exchange(folder, name);
const at = (file: keyof typeof JOB_FILES): string => `${folder}/${JOB_FILES[file]}`;
const statusOfJob = (): string | undefined => unlessMissing(() => readFileSync(at('status'), 'utf8').trim());

const stopper = new AbortController();
const stop = stopper.signal;
process.on('SIGUSR2', () => stopper.abort('time'));
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stopper.abort('signal'));

type Outcome = Pick<Report, 'failure' | 'warning' | 'isTainted'> & { seconds?: number };

async function faultBeforeStart(order: Order): Promise<string | undefined> {
  if (Number(restarts) > order.mostRestarts) return `Slurm requeued it ${restarts} times, which is past "resubmit"`;
  const isEdited = (): boolean =>
    order.sources.every(({ path }) => existsSync(path)) && !!faultInSources(order.sources);
  if (!(await waitFor(() => isSeen(order.given) || isEdited(), Number(fileWait), stop)))
    return `its inputs did not show on ${hostname()}; they and the artifacts must be on a file system that the nodes share`;
  return faultInSources(order.sources) ?? faultInTools(order, folder);
}

async function runJob(order: Order): Promise<Outcome> {
  const failure = await faultBeforeStart(order);
  if (stop.aborted) return {};
  if (failure) return { failure };
  const { work, secrets } = order.job.stage;
  const executor = new LocalExecutor(order.site.grace);
  const environment = { ...jobEnvironment(work.kind, secrets), ...secretsOf(['CUDA_VISIBLE_DEVICES']) };
  if (order.time) setTimeout(() => stopper.abort('time'), order.time * 1000);
  const ending = await executor.start({ folder, environment, stop, kill: new AbortController().signal });
  await executor.close();
  if (secrets.length > 0) maskMetrics(secrets);
  const taint = faultInSources(order.sources);
  return taint ? { failure: taint, isTainted: true } : ending;
}

/** The run that collects the job may have other values. */
function maskMetrics(secrets: readonly string[]): void {
  try {
    writeFileSync(at('metrics'), JSON.stringify(readMetrics(at('metrics'), Object.values(secretsOf(secrets)))));
  } catch {
    // That run says what is wrong with them.
  }
}

console.log(START_LINE);
await waitFor(() => exchange.readOrder() ?? exchange.starter, Number(fileWait), stop);
// Read again after the claim, since a withdrawal takes the order away before the folder is used again.
const order = exchange.readOrder() && exchange.claim(id) && exchange.readOrder();
if (!order) {
  console.log(`${hostname()} finds no order in ${exchange.path}: it was withdrawn, or the folder is not shared`);
  process.exit(1);
}
exchange.writeReport(undefined);
const { failure, warning, isTainted, seconds = 0 } = await runJob(order);
const report: Report = {
  format: 1,
  made: listingOf([...order.outputs, ...(['status', 'errors', 'metrics', 'events', 'log'] as const).map(at)]),
  // Slurm's signal may reach the job a moment before it reaches this process, but its log line comes first.
  stop: stop.reason ?? (statusOfJob() === 'stopped' || exchange.stateInLog() ? 'signal' : undefined),
  failure,
  warning,
  isTainted,
  hasCheckpoint: namesIn(at('checkpoint')).length > 0,
  seconds,
  facts: { ...machineFacts(order), executor: 'slurm', slurm_job: id },
};
exchange.writeReport(report);
// So FAILED always means a real failure, whose report need not be waited for.
process.exit(report.stop || (!failure && statusOfJob() === '0') ? 0 : 1);
