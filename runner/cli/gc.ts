/** `graftline gc` */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Mistakes, optionPlace } from '../errors.js';
import { QUANTITIES } from '../read/site.js';
import { columns, print, printJson } from '../report/text.js';
import { Collector, type Garbage } from '../store/gc.js';
import { Layout } from '../store/layout.js';
import { type Store, withStore } from '../store/store.js';
import { formatSize } from '../units.js';
import { suggestion } from '../words.js';
import type { StoreOptions } from './options.js';

interface Options extends StoreOptions {
  readonly yes?: boolean;
  readonly keepRecent?: string;
  readonly evict?: readonly string[];
  readonly forget?: readonly string[];
}

function collect(store: Store, { yes = false, keepRecent = '0s', evict = [], forget = [] }: Options): Garbage[] {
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
    { keepRecent: seconds ?? 0, evict, forget: ledgers.map(({ name }) => name) },
    yes,
  ).collect();
  if (yes) for (const ledger of ledgers) ledger.unregister();
  return garbage;
}

export async function gc(options: Options): Promise<number> {
  const layout = new Layout(options.artifacts);
  const yes = options.yes === true && existsSync(layout.store);
  const garbage = await withStore(layout, yes ? 'write' : 'read', async (store) => collect(store, { ...options, yes }));
  const bytes = garbage.reduce((sum, each) => sum + each.bytes, 0);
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
