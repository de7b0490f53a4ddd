/** `graftline gc` */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { StoreOptions } from '../api/open.js';
import { Mistakes, optionPlace } from '../errors.js';
import { submissionsIn } from '../execute/submission.js';
import { QUANTITIES } from '../read/quantities.js';
import { columns, print, printJson } from '../report/text.js';
import { Collector, type Garbage } from '../store/gc.js';
import { Layout } from '../store/layout.js';
import { type Store, withStore } from '../store/store.js';
import { formatSize } from '../units.js';
import { counted, suggestion } from '../words.js';

interface Options extends StoreOptions {
  readonly yes?: boolean;
  readonly keepRecent?: string;
  readonly evict?: readonly string[];
  readonly forget?: readonly string[];
  readonly uncollected?: boolean;
}

/** The names of the cluster jobs that Slurm knows to have ended. */
async function endedSubmissions(layout: Layout): Promise<Set<string>> {
  const { standingsOf } = await import('../execute/slurm/standing.js');
  const submissions = submissionsIn(layout);
  const standings = await standingsOf(submissions);
  return new Set([...submissions].filter(([folder]) => standings.get(folder)?.isOver).map(([, { name }]) => name));
}

function collect(store: Store, options: Options, ended: ReadonlySet<string>): Garbage[] {
  const { yes = false, keepRecent = '0s', evict = [], forget = [] } = options;
  const mistakes = new Mistakes();
  const seconds = QUANTITIES.time.parse(keepRecent);
  if (seconds === undefined) mistakes.add(optionPlace('--keep-recent'), `it must be ${QUANTITIES.time.expected}`);
  const stages = store.database.all<{ stage: string }>('SELECT DISTINCT stage FROM latest').map(({ stage }) => stage);
  for (const stage of evict.filter((name) => !stages.includes(name))) {
    mistakes.add(optionPlace('--evict'), `no pipeline has run a stage "${stage}"${suggestion(stage, stages)}`);
  }
  const ledgers = forget.map((file) => store.ledgerOf(resolve(file)));
  for (const [index, ledger] of ledgers.entries()) {
    if (!ledger.isRegistered) mistakes.add(optionPlace('--forget'), `${forget[index]} has never run with this store`);
  }
  mistakes.throwIfAny();
  const garbage = new Collector(
    store,
    { keepRecent: seconds ?? 0, evict, forget: ledgers.map(({ name }) => name), ended },
    yes,
  ).collect();
  if (yes) for (const ledger of ledgers) ledger.unregister();
  return garbage;
}

export async function gc(options: Options): Promise<number> {
  const layout = new Layout(options.artifacts);
  const yes = options.yes === true && existsSync(layout.store);
  const ended = options.uncollected ? await endedSubmissions(layout) : new Set<string>();
  const garbage = await withStore(layout, yes ? 'write' : 'read', async (store) =>
    collect(store, { ...options, yes }, ended),
  );
  const bytes = garbage.reduce((sum, each) => sum + each.bytes, 0);
  const spared = [...submissionsIn(layout).values()].filter(({ name }) => !ended.has(name)).length;
  if (spared > 0) print([`Kept: ${counted(spared, 'cluster job')} that no run has collected yet.`], process.stderr);
  if (options.json) printJson({ removed: yes, bytes, garbage });
  else if (garbage.length === 0) print(['Nothing to remove.']);
  else {
    print(
      columns(
        garbage.map(({ what, kind, count, bytes }) => [what, kind, String(count), formatSize(bytes)]),
        2,
      ),
    );
    print([
      yes
        ? `Freed ${formatSize(bytes)}.`
        : `This would free ${formatSize(bytes)}. Nothing was removed; add --yes to do it.`,
    ]);
  }
  return 0;
}
