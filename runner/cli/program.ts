/** The commands and their options. Each command's work is loaded only when it is called. */
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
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

  onPipeline(
    command('accept <file> <stages...>', "keep a stage's old results after a harmless edit of its code"),
  ).action(lazily(async () => (await import('./accept.js')).accept));

  onPipeline(command('logs <file> <stage>', "print the log of a stage's latest jobs, running ones too"))
    .option('-f, --follow', 'go on printing until they end')
    .action(lazily(async () => (await import('./logs.js')).logs));

  onPipeline(command('graph <file> [stages...]', 'print which stage reads which'))
    .addOption(new Option('--format <format>', 'the language').choices(['text', 'mermaid', 'dot']).default('text'))
    .option('--variants', 'one node for each job, not for each stage')
    .action(lazily(async () => (await import('./graph.js')).graph));

  onStore(command('history [file]', 'list past runs, of one pipeline or of all'))
    .option('--limit <count>', 'how many', positive, 20)
    .option('--run <number>', 'one run, with each job that was not cached and why', positive)
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./history.js')).history));

  onStore(command('gc', "free space, keeping every known pipeline's latest results and all that is live"))
    .option('-y, --yes', 'really remove; without it, only show what would go')
    .option('--keep-recent <time>', 'also keep what was used within this time, such as 7d')
    .option(
      '--evict <stage>',
      "drop this stage's outputs too; what follows from them stays cached; may be repeated",
      collect,
    )
    .option('--forget <file>', "stop keeping this pipeline's results; may be repeated", collect)
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./gc.js')).gc));

  onStore(command('verify', 'check every stored byte, and repair a lost or damaged database'))
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./verify.js')).verify));

  onStore(command('doctor [file]', 'check the machine, and the site file that the pipeline file would use'))
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('./doctor.js')).doctor));

  command('schema', 'print the JSON Schema of pipeline files, for editors').action(
    lazily(async () => (await import('./schema.js')).schema),
  );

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
