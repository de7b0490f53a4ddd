/** Times whole processes, ours beside a peer's, and prints each comparison as a row of a Markdown table. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { dataText, PYTHON_ENVIRONMENT } from '../compare/peers.js';

/** A program and its arguments. */
export type Command = readonly string[];

export interface Measurement {
  readonly seconds: number;
  /** The peak resident memory of the largest process. */
  readonly megabytes: number;
}

export interface Comparison {
  readonly work: string;
  readonly ours: Command;
  /** With no peer, ours is timed alone. */
  readonly peer?: { readonly name: string; readonly command: Command };
  /** How many times quicker than the peer we mean to be. */
  readonly target?: number;
  /** Each side runs this often, in turn, and its median counts. Default: 3. */
  readonly repeats?: number;
  /** Called after the runs: a few words on the outputs, such as "same bytes". */
  readonly note?: () => string | Promise<string>;
}

/** One named part of a benchmark. */
export interface Row {
  readonly name: string;
  run(bench: Bench): Promise<void>;
}

export const MAIN = fileURLToPath(new URL('../../runner/cli/main.js', import.meta.url));

/** Node cannot ask for a child's peak memory. This starts the clock after Python itself has started. */
const MEASURE = `
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))`;

export class Bench {
  /** The folder of the real corpora. */
  readonly data: string;
  /** A scratch folder, in which every command runs. */
  readonly folder: string;

  constructor(data: string, folder: string) {
    this.data = data;
    this.folder = folder;
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  /** Writes files of the corpora, unzipped and joined, `times` over, as one scratch file. Returns its path. */
  plain(name: string, sources: readonly string[], times = 1): string {
    const text = sources.map((source) => dataText(source, this.data)).join('');
    for (let copy = 0; copy < times; copy++) writeFileSync(this.path(name), text, { flag: copy === 0 ? 'w' : 'a' });
    return this.path(name);
  }

  /** `graftline stage NAME --KEY VALUE ... -o OUTPUT`. A list repeats its option. */
  stage(name: string, options: Record<string, string | number | readonly string[]>, output: string): Command {
    const flags = Object.entries(options).flatMap(([key, value]) =>
      [value].flat().flatMap((item) => [`--${key}`, String(item)]),
    );
    return [process.execPath, MAIN, 'stage', name, ...flags, '-o', this.path(output)];
  }

  async measure(command: Command): Promise<Measurement> {
    const { stdout } = await execa('python3', ['-c', MEASURE, ...command], {
      cwd: this.folder,
      env: PYTHON_ENVIRONMENT,
    });
    const [seconds, megabytes] = stdout.split(' ').map(Number);
    return { seconds, megabytes };
  }

  async compare({ work, ours, peer, target, repeats = 3, note }: Comparison): Promise<void> {
    const ourRuns: Measurement[] = [];
    const peerRuns: Measurement[] = [];
    for (let run = 0; run < repeats; run++) {
      ourRuns.push(await this.measure(ours));
      if (peer) peerRuns.push(await this.measure(peer.command));
    }
    const ratio = peer ? median(peerRuns).seconds / median(ourRuns).seconds : undefined;
    const verdict = target && ratio ? `${target}x, ${ratio >= target ? 'met' : 'MISSED'}` : '';
    const theirs = peer ? `${peer.name}: ${describe(peerRuns)}` : '';
    printRow([work, describe(ourRuns), theirs, ratio ? `${ratio.toFixed(1)}x` : '', verdict, (await note?.()) ?? '']);
  }
}

export function printHeader(): void {
  printRow(['Work', 'Graftline', 'Peer', 'Speed-up', 'Target', 'Output']);
  printRow(Array(6).fill('---'));
}

export function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function middleOf<Item>(items: readonly Item[], sizeOf: (item: Item) => number = Number): Item {
  return items.toSorted((a, b) => sizeOf(a) - sizeOf(b))[items.length >> 1];
}

export function printHead(...titles: string[]): void {
  console.log();
  printRow(titles);
  printRow(titles.map(() => '---'));
}

function median(runs: readonly Measurement[]): Measurement {
  return middleOf(runs, ({ seconds }) => seconds);
}

function describe(runs: readonly Measurement[]): string {
  const { seconds, megabytes } = median(runs);
  return `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
}
