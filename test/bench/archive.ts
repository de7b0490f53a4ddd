/**
 * `npm run bench -- archive [--size 1G] [--alone]`: packs a study of half text and half float32 weights beside
 * `tar czf`, and then checks and restores it. With --alone, tar is left out.
 */
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatSize, parseSize } from '../../runner/units.js';
import { Bench, type Command, MAIN, printHeader } from './timing.js';

/** A file repeats one piece. That is far longer than deflate's window of 32 KB, so it gains nothing by it. */
const PIECE_BYTES = 16 * 1024 * 1024;

const PIPELINE = `stages:
  train:
    inputs: {text: data/train.txt, start: data/weights.bin}
    outputs: {weights: tuned.bin}
    run: tail -c +5 "$start" > "$weights"
`;

/** Words by Zipf's law, which gzip shrinks about as much as it does prose. */
function text(): Buffer {
  const letters = 'eeeeetttaaaooiinnsshhrrdlcumwfgypb';
  const letter = (): string => letters[Math.floor(Math.random() * letters.length)];
  const words = Array.from({ length: 8000 }, (_, rank) =>
    Array.from({ length: 2 + Math.log(rank + 1) * 0.7 }, letter).join(''),
  );
  const word = (): string => words[Math.floor(words.length ** Math.random()) - 1];
  const lines = Array.from({ length: PIECE_BYTES / 80 }, () => `${Array.from({ length: 20 }, word).join(' ')}.\n`);
  return Buffer.from(lines.join(''));
}

function weights(): Buffer {
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
  return Buffer.from(Float32Array.from({ length: PIECE_BYTES / 4 }, () => 0.05 * normal()).buffer);
}

function fill(file: string, piece: Buffer, bytes: number): void {
  for (let left = bytes; left > 0; left -= piece.length) appendFileSync(file, piece.subarray(0, left));
}

export async function bench(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: { size: { type: 'string' }, alone: { type: 'boolean' } } });
  const size = parseSize(values.size ?? '1G');
  if (!size) throw new Error('--size takes a size such as 500M or 5G');
  const timer = new Bench('', mkdtempSync(join(tmpdir(), 'graftline-bench-')));
  const graftline = (...words: string[]): Command => [process.execPath, MAIN, ...words];
  const compare = (work: string, ours: Command, theirs: Command, more = {}): Promise<void> => {
    const peer = values.alone ? undefined : { name: theirs.slice(0, 2).join(' '), command: theirs };
    return timer.compare({ work: `${work}, ${formatSize(size)}`, ours, peer, repeats: 1, ...more });
  };
  try {
    for (const folder of ['data', 'untarred']) mkdirSync(timer.path(folder));
    writeFileSync(timer.path('p.yaml'), PIPELINE);
    fill(timer.path('data/train.txt'), text(), Math.floor(size / 2));
    fill(timer.path('data/weights.bin'), weights(), Math.floor(size / 4));
    await timer.measure(graftline('run', 'p.yaml'));

    console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}\n`);
    printHeader();
    const sizes = (): string =>
      ['ours.tgz', ...(values.alone ? [] : ['theirs.tgz'])]
        .map((name) => formatSize(statSync(timer.path(name)).size))
        .join(' and ');
    const tar = ['tar', 'czhf', 'theirs.tgz', 'p.yaml', 'data', 'artifacts/p'];
    await compare('archive', graftline('archive', 'p.yaml', '-o', 'ours.tgz'), tar, { target: 1, note: sizes });
    for (const folder of ['data', 'artifacts']) rmSync(timer.path(folder), { recursive: true });
    await compare('verify', graftline('verify', 'ours.tgz'), ['tar', 'tzf', 'theirs.tgz']);
    await compare('restore', graftline('restore', 'ours.tgz', 'restored'), [
      'tar',
      'xzf',
      'theirs.tgz',
      '-C',
      'untarred',
    ]);
  } finally {
    rmSync(timer.folder, { recursive: true, force: true });
  }
}
