/** The commands and their options. Each command's work is loaded only when it is called. */
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { VERSION } from '../version.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

function onStore(command: Command): Command {
  return command.option('--artifacts <dir>', 'where results lie (default: $GRAFTLINE_ARTIFACTS, or ./artifacts)');
}

function onPipeline(command: Command): Command {
  return onStore(command)
    .option('--plan <name>', 'only this plan of the file; may be repeated', collect)
    .option('--only <axis=value>', 'only these values of an axis, such as seed=1 or seed=1,2; may be repeated', collect)
    .option('--set <param=value>', "override one of the file's params; may be repeated", collect);
}

/** Gives the exit code. */
export async function runProgram(words: readonly string[]): Promise<number> {
  let exitCode = 0;
  const lazily =
    <Arguments extends unknown[]>(load: () => Promise<(...args: Arguments) => Promise<number>>) =>
    async (...args: unknown[]): Promise<void> => {
      exitCode = await (await load())(...(args as Arguments));
    };
  const program = new Command('graftline')
    .description('Runs machine-translation experiments described in YAML, with every result cached by content.')
    .version(VERSION)
    .exitOverride();
  const command = (usage: string, description: string): Command => program.command(usage).description(description);

  onPipeline(
    command('run <file> [stages...]', 'run the jobs that are not cached: of the named stages, or of all plans'),
  )
    .option('-j, --jobs <count>', 'the most jobs at once (default: as many as the cores allow)', positive)
    .option('--force <stage>', 'run this stage again even if it is cached; may be repeated', collect)
    .option('-k, --keep-going', 'after a failure, go on with the jobs that do not need the failed one')
    .option('--executor <name>', 'where jobs run: local')
    .option('--json', 'print every job with its outputs and metrics as JSON')
    .action(lazily(async () => (await import('./run.js')).run));

  onPipeline(command('status <file> [stages...]', 'say what would run, why, and for about how long; runs no job'))
    .option('--force <stage>', 'as if this stage were forced', collect)
    .option('--all', 'list the cached jobs too')
    .option('--json', 'print every job as JSON')
    .action(lazily(async () => (await import('./status.js')).status));

  // Listed for the help alone: main.ts goes to it directly.
  command(
    'stage [name]',
    'run one built-in stage with no pipeline; alone, list them; with --markdown, their reference',
  );
  command('setup', 'install the native engine')
    .option('--gpu', 'install its CUDA build')
    .action(lazily(async () => (await import('./setup.js')).setup));

  try {
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    throw error;
  }
  return exitCode;
}
