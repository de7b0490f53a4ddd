/** The command line. Each command's work is loaded only when it is called. */
import { Command, CommanderError } from 'commander';
import { packagePath } from '../package-path.js';
import { VERSION } from '../version.js';
import { addArchiveCommands } from './commands/archive.js';
import { ARGUMENTS, type Registry } from './commands/common.js';
import { addResultCommands } from './commands/results.js';
import { addRunCommands } from './commands/run.js';
import { addStoreCommands } from './commands/store.js';
import { addToolCommands } from './commands/tools.js';

const GROUPS = {
  'Running:': addRunCommands,
  'Results:': addResultCommands,
  'Archives:': addArchiveCommands,
  'The store:': addStoreCommands,
  'Tools:': addToolCommands,
};

const exampleText = (title: string, calls: readonly string[]): string =>
  ['', title, ...calls.map((call) => `  graftline ${call}`)].join('\n');

function closingHelp(): string {
  return [
    exampleText('To begin:', ['init demo.yaml', 'run demo.yaml']),
    '',
    'The exit code is 0 on success, 1 when a job or a check failed, and 2 for a mistake in the call or the file.',
    `The manual is in ${packagePath('docs')}.`,
  ].join('\n');
}

/** `perform` is handed the work of the command that was called. Tests read a call without doing it. */
export function defineProgram(perform: (work: () => Promise<number>) => Promise<void>): Command {
  const program = new Command('graftline')
    .description('Runs machine-translation experiments described in YAML, with every result cached by content.')
    .version(VERSION)
    .addHelpText('after', closingHelp)
    .showHelpAfterError('(add --help for the usage)')
    // Shorter than the usual, so that the list of commands fits a narrow terminal.
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride();
  const registry: Registry = {
    command(usage, description, ...examples) {
      const command = program.command(usage).description(description);
      for (const argument of command.registeredArguments) argument.description = ARGUMENTS[argument.name()] ?? '';
      return command.addHelpText('after', exampleText('Examples:', examples));
    },
    lazily:
      <Arguments extends unknown[]>(load: () => Promise<(...args: Arguments) => Promise<number>>) =>
      (...args) =>
        perform(async () => (await load())(...(args as Arguments))),
  };
  for (const [title, add] of Object.entries(GROUPS)) {
    program.commandsGroup(title);
    add(registry);
  }
  program.helpCommand('help [command]', "print a command's options, with examples");
  return program;
}

/** Gives the exit code. */
export async function runProgram(words: readonly string[]): Promise<number> {
  let exitCode = 0;
  const program = defineProgram(async (work) => {
    exitCode = await work();
  });
  try {
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    throw error;
  }
  return exitCode;
}
