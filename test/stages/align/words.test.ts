import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import type { Json } from '../../../runner/stage.js';
import { parseLinks } from '../../../stages/align/links.js';
import { expDigamma } from '../../../stages/align/table.js';
import { assertNear } from '../eval/near.js';
import { assertPinned, file, runStage } from '../harness.js';
import { toyPairs } from './toy-pairs.js';

async function align(source: string[], target: string[], settings: Record<string, Json> = {}, cpus = 1) {
  const inputs = { source: file(source, 'source'), target: file(target, 'target') };
  const result = await runStage('align/words', inputs, settings, { cpus });
  return { ...result, lines: readFileSync(result.outputs.links, 'utf8').split('\n').slice(0, -1) };
}

test('align/words is pinned', async () => {
  const { source, target } = toyPairs(200, 1);
  assertPinned(await align(source, target), 'v1 aligner=1 lines=1 90496d34276d');
});

test('it recovers the links of two made-up languages', async () => {
  const { source, target, gold } = toyPairs(2000, 2);
  const { outputs } = await align(source, target);
  const { metrics } = await runStage('eval/alignment', { links: outputs.links, gold: file(gold) });
  assert.ok(Number(metrics.aer) < 5, `the AER is ${metrics.aer}`);
});

test('one translation is enough to align with its reference, in any case', async () => {
  const { lines } = await align(['Yesterday she saw the dog .'], ['He saw the dog yesterday .'], { tension: 1 });
  for (const link of ['0-4', '2-1', '3-2', '4-3', '5-5']) assert.ok(lines[0].split(' ').includes(link), lines[0]);
});

test('the links do not depend on the number of threads', async () => {
  const { source, target } = toyPairs(14_000, 3, 5000);
  const settings = { iterations: 2 };
  assert.deepEqual((await align(source, target, settings, 3)).lines, (await align(source, target, settings, 1)).lines);
});

test('one direction is the mirror of the other', async () => {
  const { source, target } = toyPairs(100, 4);
  const forward = (await align(source, target, { symmetrize: 'forward' })).lines;
  const reverse = (await align(target, source, { symmetrize: 'reverse' })).lines;
  const sorted = (line: string) => line.split(' ').sort();
  assert.deepEqual(
    forward.map(sorted),
    reverse.map((line) => sorted(line.replace(/(\d+)-(\d+)/g, '$2-$1'))),
  );
});

test('a pair with an empty side keeps its line, changes no other, and is named', async () => {
  const { source, target } = toyPairs(50, 5);
  const { lines, warnings } = await align(
    [...source.toSpliced(2, 0, ' '), 's1'],
    [...target.toSpliced(2, 0, 't1'), ''],
  );
  assert.deepEqual(lines, [...(await align(source, target)).lines.toSpliced(2, 0, ''), '']);
  assert.match(warnings[0], /2 in all, the first on line 3/);
  assert.deepEqual((await align([], [])).lines, []);
});

test('triple pipes are words like any other, and all white space parts words', async () => {
  const { lines } = await align(['a ||| b|||c\td\xa0e\u2028f\rg'], ['a ||| b|||c d e f g']);
  assert.deepEqual(lines, ['0-0 1-1 2-2 3-3 4-4 5-5 6-6']);
});

test('unequal sides and endless lines are refused', async () => {
  await assert.rejects(align(['a', 'b'], ['a']), { name: 'InputError', message: /2 lines but .* 1 line/ });
  await assert.rejects(align(['a', 'b'], ['a', 'b '.repeat(5001)]), { name: 'InputError', message: /target:2: 5001/ });
});

test('any text gives one line for each pair, with links inside its sentences', async () => {
  const sentence = fc.array(fc.constantFrom('a', 'B', 'c', 'İ', '😀'), { maxLength: 8 });
  const property = fc.asyncProperty(fc.array(fc.tuple(sentence, sentence)), async (pairs) => {
    const [source, target] = [0, 1].map((side) => pairs.map((pair) => pair[side].join(' ')));
    const { lines } = await align(source, target, { symmetrize: 'union' });
    assert.equal(lines.length, pairs.length);
    for (const [row, [left, right]] of pairs.entries()) {
      assert.ok(parseLinks(lines[row], '').every((link) => link.source < left.length && link.target < right.length));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('exp ψ has its known values, and obeys its recurrence down to the smallest count', () => {
  const EULER = 0.5772156649015329;
  assertNear(expDigamma(1), Math.exp(-EULER), 1e-6);
  assertNear(expDigamma(0.5), Math.exp(-EULER) / 4, 1e-6);
  for (const x of [0.01, 0.3, 7, 1e6]) assertNear(Math.log(expDigamma(x + 1) / expDigamma(x)), 1 / x, 1e-5);
});
