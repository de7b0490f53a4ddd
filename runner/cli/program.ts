/** The command line. Each command's work is loaded only when it is called. */
import { Command, CommanderError } from 'commander';
import { VERSION } from '../version.js';
import { addArchiveCommands } from './commands/archive.js';
import type { Registry } from './commands/common.js';
import { addResultCommands } from './commands/results.js';
import { addRunCommands } from './commands/run.js';
import { addStoreCommands } from './commands/store.js';
import { addToolCommands } from './commands/tools.js';

/** Gives the exit code. */
export async function runProgram(words: readonly string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('graftline')
    .description('Runs machine-translation experiments described in YAML, with every result cached by content.')
    .version(VERSION)
    .exitOverride();
  const registry: Registry = {
    command: (usage, description) => program.command(usage).description(description),
    lazily:
      <Arguments extends unknown[]>(load: () => Promise<(...args: Arguments) => Promise<number>>) =>
      async (...args) => {
        exitCode = await (await load())(...(args as Arguments));
      },
  };
  for (const add of [addRunCommands, addResultCommands, addArchiveCommands, addStoreCommands, addToolCommands])
    add(registry);

  try {
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    throw error;
  }
  return exitCode;
}
