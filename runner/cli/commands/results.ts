/** The commands that show results. They read the store, and run no job. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { collect, onPipeline, positive, type Registry } from './common.js';

function digits(text: string): number {
  if (!/^\d$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 0 to 9.');
  return Number(text);
}

function onScores(command: Command): Command {
  return onPipeline(command)
    .option('-m, --metric <name>', 'only these metrics, such as bleu or baseline.dev_bleu; may be repeated', collect)
    .option('--digits <count>', 'decimals to show (default: 2, and more for numbers below 1)', digits);
}

function onTables(command: Command): Command {
  return onScores(command)
    .option('--against <axis=value>', 'the baseline, all other axes equal (default: the first value of the first axis)')
    .option('--no-against', 'show no differences')
    .option('--columns <axis>', "put this axis's values side by side");
}

export function addResultCommands({ command, lazily }: Registry): void {
  onTables(
    command(
      'table <file> [stages...]',
      'print the results by variant, with differences and their significance',
      'table study.yaml --metric bleu,chrf --against loss=none',
      'table study.yaml --columns test --format latex > table.tex',
      'table study.yaml train --metric dev_bleu',
    ),
  )
    .addOption(
      new Option('--format <format>', 'the language')
        .choices(['text', 'markdown', 'latex', 'csv', 'json'])
        .default('text'),
    )
    .option('--width <characters>', 'cut wider text and LaTeX tables into parts (default: the terminal; 80)', positive)
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(lazily(async () => (await import('../table.js')).table));

  onScores(
    command(
      'diff <file> <variant> [other]',
      'compare two variants, such as loss=none and loss=max-margin, or one with the baseline',
      'diff study.yaml loss=max-margin',
      'diff study.yaml loss=none loss=max-margin,tokens=all --limit 20',
    ),
  )
    .option('--limit <count>', 'how many of the sentences that gained most, and of those that lost most', positive, 5)
    .option('--json', 'print JSON')
    .action(lazily(async () => (await import('../diff.js')).diff));

  onTables(
    command(
      'report <file> [stages...]',
      'write the whole study as one HTML file that opens offline',
      'report study.yaml -o study.html',
    ),
  )
    .option('-o, --output <file>', "where to write it (default: report.html among the pipeline's artifacts)")
    .option('--no-sentences', 'leave out the test sentences, which may be licensed')
    .action(lazily(async () => (await import('../report.js')).report));
}
