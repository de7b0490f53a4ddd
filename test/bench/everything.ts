/**
 * `npm run bench -- everything [--data DIR] [--size small|large]... [--way pipeline|stage|library|commands]...`: every
 * built-in stage and every command, each beside the cost of reading its input.
 */
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { defineProgram } from '../../runner/cli/program.js';
import { load, run, status, table } from '../../runner/index.js';
import { builtInStages } from '../../stages/index.js';
import { SIZES, type Size, writeInputs } from './everything-inputs.js';
import { Bench, MAIN, printHead, printRow } from './timing.js';

const WAYS = ['pipeline', 'stage', 'library', 'commands'];

/** The least that a program in Node must do with some text files: start, decode them, and cut them into lines. */
const READ = `
const { readFileSync, readdirSync, statSync } = require('node:fs');
const read = (path) => statSync(path).isDirectory()
  ? readdirSync(path).map((name) => read(path + '/' + name))
  : readFileSync(path, 'utf8').split('\\n').length;
process.argv.slice(1).map(read);`;

interface WrittenStage {
  readonly uses?: string;
  readonly inputs?: Record<string, string | string[]>;
  readonly with?: Record<string, string | number | string[]>;
}

async function timeCall(call: () => Promise<unknown>): Promise<string> {
  const start = performance.now();
  await call();
  return ((performance.now() - start) / 1000).toFixed(2);
}

function noteMissing(all: readonly string[], timed: readonly unknown[]): void {
  const missing = all.filter((name) => !timed.includes(name));
  if (missing.length > 0) console.log(`\nNOT TIMED: ${missing.join(', ')}`);
}

class Everything {
  readonly #set: string[];
  readonly #file: string;

  constructor(
    readonly bench: Bench,
    readonly params: Record<string, string | number>,
    readonly ways: readonly string[],
  ) {
    this.#set = Object.entries(params).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
    this.#file = bench.path('study.yaml');
  }

  async #seconds(...words: string[]): Promise<string> {
    return (await this.bench.measure([process.execPath, ...words])).seconds.toFixed(2);
  }

  /** A stage's inputs as the pipeline left them among its artifacts, and its settings with the params filled in. */
  #optionsOf(stage: WrittenStage): { paths: string[]; options: Record<string, string | number | string[]> } {
    const pathOf = (written: string): string => {
      const [, parent, output, rest] = /^\$([\w-]+)\.(\w+)(.*)/.exec(written) ?? [];
      if (!parent) return written;
      const { outputs } = JSON.parse(
        readFileSync(this.bench.path(`artifacts/study/${parent}/default/job.json`), 'utf8'),
      );
      return `artifacts/study/${parent}/default/${outputs[output].fileName}${rest}`;
    };
    const inputs = Object.entries(stage.inputs ?? {}).map(
      ([name, paths]) => [name, [paths].flat().map(pathOf)] as const,
    );
    const settings = Object.entries(stage.with ?? {}).map(([name, value]) => [
      name,
      String(value).startsWith('$params.') ? this.params[String(value).slice('$params.'.length)] : value,
    ]);
    return { paths: inputs.flatMap(([, paths]) => paths), options: Object.fromEntries([...inputs, ...settings]) };
  }

  async stages(): Promise<void> {
    const stages = Object.entries<WrittenStage>(parse(readFileSync(this.#file, 'utf8')).stages);
    printHead('Stage', 'Name', 'Reading', 'Pipeline', '`stage`', 'MB', 'Library');
    for (const [name, stage] of stages) {
      const inPipeline = await this.#seconds(MAIN, 'run', this.#file, name, ...this.#set);
      const cells = [stage.uses ?? 'a command', name, '', inPipeline, '', '', ''];
      // Only a pipeline has commands and gathers.
      if (stage.uses && !JSON.stringify(stage).includes('=*')) {
        const { paths, options } = this.#optionsOf(stage);
        cells[2] = await this.#seconds('-e', READ, ...paths);
        if (this.ways.includes('stage')) {
          const { seconds, megabytes } = await this.bench.measure(this.bench.stage(stage.uses, options, `out-${name}`));
          cells.splice(4, 2, seconds.toFixed(2), megabytes.toFixed(0));
        }
      }
      if (this.ways.includes('library')) {
        const options = { stages: [name], set: this.params, artifacts: this.bench.path('other-artifacts') };
        cells[6] = await timeCall(async () => {
          const { end } = await run(this.#file, { ...options, onWarning: () => undefined });
          if (end !== 'succeeded') throw new Error(`${name} has ${end}`);
        });
      }
      printRow(cells);
    }
    noteMissing(
      builtInStages.map(({ name }) => name),
      stages.map(([, { uses }]) => uses),
    );
  }

  async commands(): Promise<void> {
    const study = [this.#file, ...this.#set];
    const store = ['artifacts/.store/objects'];
    // Each with what it must read, if that is more than the pipeline file.
    const calls: [string[], string[]?][] = [
      [['init', 'new.yaml']],
      [['run', ...study]],
      [['status', ...study]],
      [['accept', ...study, 'lines']],
      [['logs', this.#file, 'train']],
      [['graph', ...study, '--variants']],
      [['table', ...study]],
      [['diff', ...study, 'variant=2']],
      [['report', ...study]],
      [['archive', ...study, '-o', 'study.tar.gz'], store],
      [['verify', 'study.tar.gz'], store],
      [['restore', 'study.tar.gz', 'restored'], store],
      [['archive', ...study, 'best', '-o', 'grid.tar.gz']],
      [['reproduce', 'grid.tar.gz']],
      [['history']],
      [['verify'], store],
      [['gc', '--yes']],
      [['doctor']],
      [['schema']],
      [['stage']],
      [['setup']],
    ];
    const options = { set: this.params, artifacts: this.bench.path('artifacts'), onWarning: (): void => undefined };
    const functions = new Map(Object.entries({ run, status, table }));
    printHead('Command', 'Reading', 'Seconds', 'MB', 'Library');
    for (const [words, read = [this.#file]] of calls) {
      const { seconds, megabytes } = await this.bench.measure([process.execPath, MAIN, ...words]);
      const call = functions.get(words[0]);
      const own = call ? await timeCall(() => call(this.#file, options)) : '';
      const title = words.filter((word) => !study.includes(word)).join(' ');
      printRow([title, await this.#seconds('-e', READ, ...read), seconds.toFixed(2), megabytes.toFixed(0), own]);
    }
    printRow(['load', '', '', '', await timeCall(() => load(this.#file, options))]);
    noteMissing(
      defineProgram(async () => undefined).commands.map((command) => command.name()),
      calls.map(([[name]]) => name),
    );
  }
}

async function timeSize(data: string, title: string, size: Size, ways: readonly string[]): Promise<void> {
  const { folder, pairs } = await writeInputs(data, size);
  const served = readFileSync(`${folder}/corpus.csv`);
  const server = createServer((_, response) => response.end(served)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/corpus.csv`;
  const params = { url, sha256: hash('sha256', served), pairs: Math.min(pairs, 50_000), few: size.few };
  console.log(`\n## ${title}: ${pairs} pairs, ${(served.length / 1e6).toFixed(1)} MB; ${3 * size.variants} commands`);
  try {
    const everything = new Everything(new Bench(data, folder), params, ways);
    await everything.stages();
    if (ways.includes('commands')) await everything.commands();
  } finally {
    server.close();
  }
}

export async function bench(args: string[]): Promise<void> {
  const many = { type: 'string', multiple: true } as const;
  const { values } = parseArgs({ args, options: { data: { type: 'string' }, size: many, way: many } });
  const { data = process.env.GRAFTLINE_DATA ?? '', size: sizes = Object.keys(SIZES), way: ways = WAYS } = values;
  if (!existsSync(data) || !sizes.every((size) => size in SIZES) || !ways.every((way) => WAYS.includes(way))) {
    console.error(`Usage: npm run bench -- everything --data DIR [--size small|large]... [--way ${WAYS.join('|')}]...`);
    process.exitCode = 2;
    return;
  }
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
  for (const size of sizes) await timeSize(data, size, SIZES[size as keyof typeof SIZES], ways);
}
