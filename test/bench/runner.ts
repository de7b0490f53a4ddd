/**
 * `npm run bench -- runner [peers] [scale] [large] [--no-dvc]`: the runner's own cost beside DVC's and Wireit's, how it
 * grows with the number of jobs, and a rerun with a large input. The peers are installed into the user's cache folder.
 */
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { availableParallelism, cpus, homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { peerProgram } from '../compare/peers.js';
import { chains, dvc, graftline, type Tool, wireit, write } from './runner-projects.js';
import { middleOf, printHead, printRow } from './timing.js';

const DVC = 'dvc==3.67.*';
const WIREIT = 'wireit@0.14';
const PEERS = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'graftline', 'runner-peers');

/** DVC's first run takes many minutes, so it is stopped here. */
const COLD_LIMIT_SECONDS = 40;
const ROUNDS = 7;
const CASES = ['Cold', 'Nothing changed', "One leaf's input changed", "One leaf's command changed"];

async function installPeers(): Promise<string> {
  mkdirSync(PEERS, { recursive: true });
  const manifest = join(PEERS, 'node_modules/wireit/package.json');
  if (!existsSync(manifest)) await execa('npm', ['install', '--prefix', PEERS, WIREIT], { cwd: PEERS });
  const { stdout } = await execa(await peerProgram('dvc', [DVC]), ['--version']);
  return `DVC ${stdout}, Wireit ${JSON.parse(readFileSync(manifest, 'utf8')).version}`;
}

/** Infinity if it ran out of time. */
async function seconds({ command, env }: Pick<Tool, 'command' | 'env'>, cwd: string, limit?: number): Promise<number> {
  const [program, ...args] = command;
  const result = await execa(program, args, {
    cwd,
    env,
    stdin: 'ignore',
    reject: false,
    timeout: limit && limit * 1000,
  });
  if (result.failed && !result.timedOut) throw new Error(result.message);
  return result.timedOut ? Number.POSITIVE_INFINITY : result.durationMs / 1000;
}

/** A tool's project, with a timed run for each of CASES. The outputs show that the right jobs ran, and no others. */
function casesOf(tool: Tool, jobs: number, scratch: string): ((round: number) => Promise<number>)[] {
  const steps = chains(jobs);
  const [other, leaf] = steps.slice(-2);
  let folder = '';
  let madeAt = 0;
  const cold = async (): Promise<number> => {
    folder = mkdtempSync(join(scratch, `${tool.name}-`));
    mkdirSync(join(folder, 'out'));
    for (const { source, name } of steps) if (source) write(join(folder, source), `${name}\n`);
    tool.describe(folder, steps);
    await tool.initialize?.(folder);
    const time = await seconds(tool, folder, tool.finish && COLD_LIMIT_SECONDS);
    if (time === Number.POSITIVE_INFINITY) await tool.finish?.(folder, steps);
    await seconds(tool, folder);
    madeAt = statSync(tool.outputPath(folder, other)).mtimeMs;
    return time;
  };
  const checked = async (expected: string): Promise<number> => {
    const time = await seconds(tool, folder);
    assert.ok(readFileSync(tool.outputPath(folder, leaf), 'utf8').includes(expected), `${tool.name} missed a change`);
    assert.equal(statSync(tool.outputPath(folder, other)).mtimeMs, madeAt, `${tool.name} ran a job again`);
    return time;
  };
  const input = (round: number): Promise<number> => {
    write(join(folder, leaf.source ?? ''), `input-${round}\n`);
    return checked(`input-${round}`);
  };
  const command = (round: number): Promise<number> => {
    tool.describe(folder, chains(jobs, `-edit-${round}`));
    return checked(`-edit-${round}`);
  };
  return [cold, () => checked(leaf.name), input, command];
}

interface Side {
  readonly tool: Tool;
  readonly jobs: number;
  readonly rounds: number;
}

/** For each side, its median seconds in each of CASES. The sides take turns, since a machine's speed drifts. */
async function measure(sides: readonly Side[], scratch: string): Promise<number[][]> {
  const cases = sides.map(({ tool, jobs }) => casesOf(tool, jobs, scratch));
  const times = sides.map(() => CASES.map((): number[] => []));
  for (const column of CASES.keys()) {
    for (let round = 0; round < ROUNDS; round++) {
      for (const [side, { rounds }] of sides.entries())
        if (round < rounds) times[side][column].push(await cases[side][column](round));
    }
  }
  return times.map((row) => row.map((rounds) => middleOf(rounds)));
}

const shown = (time: number): string => (Number.isFinite(time) ? time.toPrecision(3) : `over ${COLD_LIMIT_SECONDS}`);
const verdict = (ratio: number, isMet: boolean): string => `${ratio.toPrecision(3)}x${isMet ? '' : ' MISSED'}`;

async function besidePeers(scratch: string, withDvc: boolean): Promise<void> {
  console.log(await installPeers());
  printHead('Seconds for 1,000 jobs', ...CASES);
  const sides = [graftline, wireit(PEERS)].map((tool) => ({ tool, jobs: 1000, rounds: ROUNDS }));
  if (withDvc) sides.push({ tool: dvc(await peerProgram('dvc', [DVC]), scratch), jobs: 1000, rounds: 1 });
  const rows = await measure(sides, scratch);
  for (const [side, row] of rows.entries()) printRow([sides[side].tool.name, ...row.map(shown)]);
  const [ours, ...peers] = rows;
  const ratios = ours.map((time, column) => Math.min(...peers.map((row) => row[column])) / time);
  printRow([
    'Against the better peer',
    ...ratios.map((ratio, column) => verdict(ratio, ratio >= (column === 0 ? 2 : 10))),
  ]);
}

async function atScale(scratch: string): Promise<void> {
  printHead('Seconds', ...CASES);
  const [small, large] = await measure(
    [1000, 10_000].map((jobs) => ({ tool: graftline, jobs, rounds: 3 })),
    scratch,
  );
  printRow(['1,000 jobs', ...small.map(shown)]);
  printRow(['10,000 jobs', ...large.map(shown)]);
  printRow(['Growth', ...large.map((time, column) => verdict(time / small[column], time / small[column] <= 12))]);
}

async function withLargeInput(scratch: string): Promise<void> {
  const folder = join(scratch, 'large');
  write(join(folder, 'large.bin'), '');
  truncateSync(join(folder, 'large.bin'), 5 * 1024 ** 3);
  write(join(folder, 'chains.yaml'), 'stages:\n  size:\n    inputs: {data: large.bin}\n    run: wc -c < "$data"\n');
  const first = await seconds(graftline, folder);
  const reruns: number[] = [];
  while (reruns.length < ROUNDS) reruns.push(await seconds(graftline, folder));
  const again = middleOf(reruns);
  console.log(`\nWith a sparse input of 5 GB: ${shown(first)} s at first, and ${shown(again)} s when nothing changed.`);
}

export async function bench(args: string[]): Promise<void> {
  const parts = {
    peers: (scratch: string) => besidePeers(scratch, !args.includes('--no-dvc')),
    scale: atScale,
    large: withLargeInput,
  };
  if (args.includes('install')) return console.log(await installPeers());
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
  const scratch = mkdtempSync(join(tmpdir(), 'graftline-bench-'));
  try {
    const named = Object.entries(parts).filter(([name]) => args.includes(name));
    for (const [, part] of named.length > 0 ? named : Object.entries(parts)) await part(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
