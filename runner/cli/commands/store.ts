/** The commands that look after the store. */
import { collect, onStore, positive, type Registry } from './common.js';

export function addStoreCommands({ command, lazily }: Registry): void {
  onStore(
    command('history [file]', 'list past runs, of one pipeline or of all', 'history study.yaml', 'history --run 12'),
  )
    .option('--limit <count>', 'how many', positive, 20)
    .option('--run <number>', 'one run, with each job that was not cached and why', positive)
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('../history.js')).history));

  onStore(
    command(
      'gc',
      "free space, keeping every known pipeline's latest results and all that is live",
      'gc --keep-recent 7d',
      'gc --evict train --yes',
    ),
  )
    .option('-y, --yes', 'really remove; without it, only show what would go')
    .option('--keep-recent <time>', 'also keep what was used within this time, such as 7d')
    .option(
      '--evict <stage>',
      "drop this stage's outputs too; what follows from them stays cached; may be repeated",
      collect,
    )
    .option('--forget <file>', "stop keeping this pipeline's results; may be repeated", collect)
    .option('--uncollected', 'also drop cluster jobs that have ended and that no run has collected')
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('../gc.js')).gc));
}
