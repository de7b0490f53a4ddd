import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { execa } from 'execa';
import { formatLinks } from '../../stages/align/links.js';
import { symmetrize } from '../../stages/align/symmetrize.js';
import { readLines } from '../../stages/io/lines.js';
import { Random } from '../../stages/random.js';
import { toyPairs } from '../stages/align/toy-pairs.js';
import { file, runStage } from '../stages/harness.js';
import { fastAlignInput, fastAlignMissing, goldTask } from './fast-align.js';
import { withRealData } from './peers.js';

const withFastAlign = { skip: fastAlignMissing };
const inOrder = (line: string) => line.split(' ').sort().join(' ');

test("without the prior for equal words, the links are fast_align's", withFastAlign, async () => {
  const { source, target } = toyPairs(3000, 1, 4000);
  const input = file(fastAlignInput(source, target));
  for (const [direction, flags] of Object.entries({ forward: [], reverse: ['-r'] })) {
    const options = { lines: true, env: { OMP_NUM_THREADS: '1' } } as const;
    const { stdout: theirs } = await execa('fast_align', ['-i', input, '-d', '-v', ...flags], options);
    const settings = { symmetrize: direction, same_word_prior: 0 };
    const { outputs } = await runStage('align/words', { source: file(source), target: file(target) }, settings);
    const ours = await readLines(outputs.links);
    // Rounding decides between two equal words that lie equally far from the diagonal.
    const differing = ours.filter((line, row) => inOrder(line) !== inOrder(theirs[row]));
    assert.ok(differing.length <= 0.01 * ours.length, `${direction}: ${differing.length} lines differ`);
  }
});

test("each heuristic equals atools'", withFastAlign, async () => {
  const random = new Random(1);
  const direction = (length: number, others: number) =>
    Int32Array.from({ length }, (_, at) => {
      const nearDiagonal = Math.min(others - 1, Math.floor((at * others) / length) + random.below(2));
      return random.pick([-1, random.below(others), nearDiagonal, nearDiagonal]);
    });
  const pairs = Array.from({ length: 5000 }, () => {
    const [sourceLength, targetLength] = [1 + random.below(15), 1 + random.below(15)];
    return [direction(targetLength, sourceLength), direction(sourceLength, targetLength)];
  });
  const ours = (heuristic: Parameters<typeof symmetrize>[2]) =>
    pairs.map(([forward, reverse]) => formatLinks(symmetrize(forward, reverse, heuristic)));
  const files = ['-i', file(ours('forward')), '-j', file(ours('reverse'))];
  for (const name of ['intersection', 'union', 'grow-diag', 'grow-diag-final', 'grow-diag-final-and'] as const) {
    const command = name === 'intersection' ? 'intersect' : name;
    assert.deepEqual(ours(name), (await execa('atools', [...files, '-c', command], { lines: true })).stdout, name);
  }
});

test("the error rate on the Hansards gold links is below fast_align's 18.24", withRealData, async () => {
  const { source, target, gold, settings } = goldTask();
  const inputs = { source: file(source), target: file(target) };
  const { outputs } = await runStage('align/words', inputs, {}, { cpus: availableParallelism() });
  const { metrics } = await runStage('eval/alignment', { links: outputs.links, gold }, settings);
  assert.ok(Number(metrics.aer) < 18.24, `the AER is ${metrics.aer}`);
});
