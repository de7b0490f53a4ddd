/** The commands that let others check a study. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Tolerance } from '../../archive/compare.js';
import { parseSize } from '../../units.js';
import { collect, onPipeline, onStore, positive, type Registry } from './common.js';

function size(text: string): number {
  const bytes = parseSize(text);
  if (bytes === undefined) throw new InvalidArgumentError('It must be a size such as 500M or 2G.');
  return bytes;
}

function license(text: string): string {
  if (!/^(https?:\/\/[^\s<>"]+|[\w.+-]+)$/.test(text))
    throw new InvalidArgumentError('It must be an SPDX identifier, such as CC-BY-4.0, or a URL.');
  return text;
}

function tolerance(text: string): Tolerance {
  const isShare = text.endsWith('%');
  const number = isShare ? text.slice(0, -1) : text;
  if (number.trim() === '' || !(Number(number) >= 0))
    throw new InvalidArgumentError('It must be a number such as 0.3, or a share such as 1%.');
  return { amount: Number(number) / (isShare ? 100 : 1), isShare };
}

function supplied(command: Command): Command {
  return command
    .option('--supply <path>', 'your copy of an input that was left out, or a folder of them; may be repeated', collect)
    .option('--json', 'print JSON');
}

export function addArchiveCommands({ command, lazily }: Registry): void {
  onPipeline(
    command(
      'archive <file> [stages...]',
      'pack a finished study into one .tar.gz that others can rerun',
      'archive study.yaml -o study.tar.gz --license CC-BY-4.0',
      'archive study.yaml --list --without-input corpora/',
    ),
  )
    .option('-o, --output <archive>', 'the file to write; needed unless --list is given')
    .option('--list', 'only list what would be packed')
    .option('--without-input <path>', 'keep only the digests of this input and of its intermediates', collect)
    .option('--without-outputs <stage>', "keep only the digests of this stage's outputs", collect)
    .option('--max-intermediate <size>', 'keep only the digests of intermediate results above this size', size)
    .option('--with-outputs <stage>', "pack this stage's outputs in spite of the other options", collect)
    .option('--license <id>', 'an SPDX identifier or a URL, for the RO-Crate metadata', license)
    .option('--allow-private', 'pack what has a home folder or a password in it, or is named like a credentials file')
    .option('--json', 'print every packed file as JSON')
    .action(lazily(async () => (await import('../archive.js')).archive));

  onStore(
    command(
      'verify [archive]',
      "check an archive's digests; alone, check and repair the store",
      'verify study.tar.gz',
      'verify',
    ),
  )
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('../verify.js')).verify));

  supplied(
    command(
      'restore <archive> <dir>',
      'unpack an archive into an empty folder, with every job cached',
      'restore study.tar.gz copy --supply corpora/',
    ),
  ).action(lazily(async () => (await import('../restore.js')).restore));

  supplied(
    command(
      'reproduce <archive>',
      "run an archive's code from an empty cache, and compare the results",
      'reproduce study.tar.gz --tolerance 0.3',
    ),
  )
    .addOption(
      new Option('--tolerance <amount>', 'how far a metric may move: a number, or a share such as 1%')
        .argParser(tolerance)
        .default(tolerance('1%'), '1%'),
    )
    .option('--dir <dir>', 'work in this empty folder, and keep it (default: a temporary one)')
    .option('-j, --jobs <count>', 'the most jobs at once', positive)
    .option('--executor <name>', "where jobs run: local or slurm (default: the site file's, or local)")
    .action(lazily(async () => (await import('../reproduce.js')).reproduce));
}
