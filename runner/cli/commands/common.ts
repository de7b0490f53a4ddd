/** What the groups of commands share: how one is declared, and the options that many take. */
import { type Command, InvalidArgumentError } from 'commander';

export interface Registry {
  /** Each example is a call, less the word `graftline`. */
  command(usage: string, description: string, ...examples: string[]): Command;
  /** An action whose work is loaded only when it is called, and gives the exit code. */
  lazily<Arguments extends unknown[]>(
    load: () => Promise<(...args: Arguments) => Promise<number>>,
  ): (...args: unknown[]) => Promise<void>;
}

/** For the help, by the name that an argument has in a command's usage. */
export const ARGUMENTS: Readonly<Record<string, string>> = {
  file: 'a pipeline file, in YAML',
  stages: 'stages, by their names in the file',
  stage: 'a stage, by its name in the file',
  variant: 'values of axes, such as loss=none or loss=none,tokens=all; an axis left out stays at its first value',
  other: 'the variant to set it against (default: the baseline)',
  archive: 'a .tar.gz that "graftline archive" wrote',
  dir: 'a folder that is new or empty',
};

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

export function onStore(command: Command): Command {
  return command.option('--artifacts <dir>', 'where results lie (default: $GRAFTLINE_ARTIFACTS, or ./artifacts)');
}

export function onPipeline(command: Command): Command {
  return onStore(command)
    .option('--plan <name>', 'only this plan of the file; may be repeated', collect)
    .option('--only <axis=value>', 'only these values of an axis, such as seed=1 or seed=1,2; may be repeated', collect)
    .option('--set <param=value>', "override one of the file's params; may be repeated", collect);
}
