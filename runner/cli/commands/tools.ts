/** The commands that need no pipeline. */
import { onStore, type Registry } from './common.js';

export function addToolCommands({ command, lazily }: Registry): void {
  onStore(
    command(
      'doctor [file]',
      'check the machine, and the site file that the pipeline file would use',
      'doctor',
      'doctor study.yaml --executor slurm',
    ),
  )
    .option('--executor <name>', "with slurm, check the cluster too (default: the site file's)")
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('../doctor.js')).doctor));

  command('schema', 'print the JSON Schema of pipeline files, for editors', 'schema > graftline.schema.json').action(
    lazily(async () => (await import('../schema.js')).schema),
  );

  // Listed for the help alone: main.ts goes to it directly.
  command(
    'stage [name]',
    'run one built-in stage with no pipeline; alone, list them; with --markdown, their reference',
    'stage',
    'stage text/tokenize --help',
    'stage text/tokenize --text train.de --language de -o tokens',
  );
  command('setup', 'install the native engine', 'setup', 'setup --gpu')
    .option('--gpu', 'install its CUDA build')
    .action(lazily(async () => (await import('../setup.js')).setup));
}
