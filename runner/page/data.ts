/** Gathers all that a report shows. */

import { basename, extname } from 'node:path';
import type { Job } from '../expand/job.js';
import { groupBy } from '../groups.js';
import { descriptionOf } from '../read/description.js';
import { baselineChoices, usualBaseline } from '../table/baselines.js';
import { definitionOf } from '../table/columns.js';
import { compareTable } from '../table/compare.js';
import type { Table } from '../table/model.js';
import type { Study } from '../table/study.js';
import { plainTables, type TableOptions } from '../table/tables.js';
import { variantWords } from '../table/variants.js';
import { VERSION } from '../version.js';
import { curveSets } from './curves.js';
import { pageGraph } from './graph.js';
import { pageJob } from './jobs.js';
import { type MatrixSet, type PageData, type PageSystem, REPORT_FORMAT, type SentenceSet } from './model.js';
import { MOST_SENTENCES, type Packer } from './packer.js';

export interface ReportOptions extends TableOptions {
  /** With false, no sentence gets in. */
  readonly sentences?: boolean;
  /** Whether the sentences and words that a job read may be shown. */
  readonly mayQuote?: (job: Job) => boolean;
  /** Names one of the user's files, given its absolute path. */
  readonly sourceName?: (path: string) => string;
}

/** For each table, the view that was asked for, and then one against the first value of each other axis. */
async function tableViews(study: Study, options: ReportOptions): Promise<Table[][]> {
  const { tables, against: asked } = plainTables(study, options);
  const all: Table[][] = [];
  for (const table of tables) {
    const first = await compareTable(study, table, asked ?? (await usualBaseline(study, table)));
    const views = [first];
    for (const against of baselineChoices(table))
      if (variantWords(against) !== variantWords(first.against ?? {}))
        views.push(await compareTable(study, table, against));
    all.push(views);
  }
  return all;
}

async function systemOf(study: Study, job: Job, packer: Packer): Promise<PageSystem[]> {
  const sentences = await study.sentences(job);
  if (!sentences) return [];
  const { output, context, scores } = sentences;
  const count = output.length;
  const shown = Math.min(count, MOST_SENTENCES);
  const texts = Object.entries(context).map(([title, lines]) => [title, packer.packText(title, lines)]);
  const numbers = Object.entries(scores).map(([metric, values]) => [
    metric,
    Array.from({ length: shown }, (_, row) => Number(values[row]?.toPrecision(4))),
  ]);
  const testSet = (await study.evidence(job))?.testSet ?? '';
  return [
    {
      job: study.standingOf(job).index,
      testSet: `${count} ${testSet}`,
      count,
      output: packer.packText('', output),
      context: Object.fromEntries(texts),
      scores: packer.pack(Object.fromEntries(numbers)),
    },
  ];
}

async function sentenceSets(study: Study, jobs: readonly Job[], packer: Packer): Promise<SentenceSet[]> {
  const sets: SentenceSet[] = [];
  for (const [stage, own] of groupBy(jobs, (job) => job.stage)) {
    const systems: PageSystem[] = [];
    for (const job of own) systems.push(...(await systemOf(study, job, packer)));
    if (systems.length > 0) sets.push({ stage: stage.name, better: definitionOf(stage)?.better ?? {}, systems });
  }
  return sets;
}

async function matrixSets(study: Study, jobs: readonly Job[], packer: Packer): Promise<MatrixSet[]> {
  const sets: MatrixSet[] = [];
  for (const [stage, own] of groupBy(jobs, (job) => job.stage.name)) {
    const found: MatrixSet['jobs'][number][] = [];
    for (const job of own) {
      const matrices = await study.matrices(job);
      if (matrices.length > 0) found.push({ job: study.standingOf(job).index, matrices: packer.pack(matrices) });
    }
    if (found.length > 0) sets.push({ stage, jobs: found });
  }
  return sets;
}

/** Also gives the tables as they were asked for. */
export async function pageData(study: Study, options: ReportOptions, packer: Packer): Promise<[PageData, Table[]]> {
  const { pipeline, jobs } = study.project;
  const { mayQuote = () => true, sourceName = packer.privacy.sourceName, columns, digits } = options;
  const quotable = jobs.filter((job) => definitionOf(job.stage)?.inspect && mayQuote(job));
  const views = await tableViews(study, options);
  const data: PageData = {
    format: REPORT_FORMAT,
    version: VERSION,
    title: basename(pipeline.file, extname(pipeline.file)),
    description: await descriptionOf(pipeline.file),
    replicates: pipeline.replicates,
    look: { columns, digits },
    jobs: jobs.map((job) => pageJob(study, job, sourceName)),
    graph: pageGraph(jobs),
    tables: views.map((own) => own.map((table) => ({ against: table.against ?? {}, table: packer.pack(table) }))),
    curves: curveSets(study.standings, packer),
    matrices: await matrixSets(study, quotable, packer),
    sentences: options.sentences === false ? [] : await sentenceSets(study, quotable, packer),
    warnings: [...study.warnings],
  };
  return [data, views.map(([first]) => first)];
}
