/** The commands that run a pipeline, and follow it. */
import { Option } from 'commander';
import { collect, onPipeline, positive, type Registry } from './common.js';

export function addRunCommands({ command, lazily }: Registry): void {
  command(
    'init <file>',
    'write a starter pipeline that needs no data; never overwrites a file',
    'init demo.yaml',
  ).action(lazily(async () => (await import('../init.js')).init));

  onPipeline(
    command(
      'run <file> [stages...]',
      'run the jobs that are not cached: of the named stages, or of all plans',
      'run study.yaml',
      'run study.yaml score --only seed=1 --set data=/corpora',
      'run study.yaml --plan ablation --executor slurm',
    ),
  )
    .option(
      '-j, --jobs <count>',
      'the most jobs at once (default: what the cores allow, or max_jobs on a cluster)',
      positive,
    )
    .option('--force <stage>', 'run this stage again even if it is cached; may be repeated', collect)
    .option('-k, --keep-going', 'after a failure, go on with the jobs that do not need the failed one')
    .option('--executor <name>', "where jobs run: local or slurm (default: the site file's, or local)")
    .option('--detach', 'on a cluster: submit what is ready, collect what has ended, and leave the rest running')
    .option('--json', 'print every job with its outputs and metrics as JSON')
    .action(lazily(async () => (await import('../run.js')).run));

  onPipeline(
    command(
      'status <file> [stages...]',
      'say what would run, why, and for about how long; runs no job',
      'status study.yaml',
      'status study.yaml --set merges=4000 --all',
    ),
  )
    .option('--force <stage>', 'as if this stage were forced', collect)
    .option('--all', 'list the cached jobs too')
    .option('--json', 'print every job as JSON')
    .action(lazily(async () => (await import('../status.js')).status));

  onPipeline(
    command(
      'accept <file> <stages...>',
      "keep a stage's old results after a harmless edit of its code",
      'accept study.yaml clean',
    ),
  ).action(lazily(async () => (await import('../accept.js')).accept));

  onPipeline(
    command(
      'logs <file> <stage>',
      "print the log of a stage's latest jobs, running ones too",
      'logs study.yaml train --only seed=1 --follow',
    ),
  )
    .option('-f, --follow', 'go on printing until they end')
    .action(lazily(async () => (await import('../logs.js')).logs));

  onPipeline(
    command(
      'graph <file> [stages...]',
      'print which stage reads which',
      'graph study.yaml --format dot | dot -Tsvg > study.svg',
    ),
  )
    .addOption(new Option('--format <format>', 'the language').choices(['text', 'mermaid', 'dot']).default('text'))
    .option('--variants', 'one node for each job, not for each stage')
    .action(lazily(async () => (await import('../graph.js')).graph));
}
