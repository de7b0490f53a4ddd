/** The commands that let others check a study. */
import { onStore, type Registry } from './common.js';

export function addArchiveCommands({ command, lazily }: Registry): void {
  onStore(command('verify', 'check every stored byte, and repair a lost or damaged database'))
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('../verify.js')).verify));
}
