import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Json } from '../../../runner/stage.js';
import { assertPinned, file, runStage } from '../harness.js';

// Four links, of which two are sure and one is possible; the gold standard has four sure links.
const LINKS = ['0-0 1-1 2-2', '0-1'];
const GOLD = ['0-0 1p1 2-1', '0-1 1-0 1?1'];
const EXPECTED = { aer: 37.5, precision: 75, recall: 50 };

const score = (links: string[], gold: string[], settings: Record<string, Json> = {}) =>
  runStage('eval/alignment', { links: file(links, 'links'), gold: file(gold, 'gold') }, settings);

test('eval/alignment follows Och and Ney, and is pinned', async () => {
  const result = await score(LINKS, GOLD);
  assert.deepEqual(result.metrics, EXPECTED);
  assertPinned(result, 'v1 lines=1 6b0c9f37f164');
});

test('a gold standard that may count from 1 must say so', async () => {
  const fromOne = GOLD.map((line) => line.replace(/\d/g, (digit) => String(Number(digit) + 1)));
  await assert.rejects(score(LINKS, fromOne), { name: 'InputError', message: /gold_base: 1/ });
  assert.deepEqual((await score(LINKS, fromOne, { gold_base: 1 })).metrics, EXPECTED);
  await assert.rejects(score(LINKS, GOLD, { gold_base: 1 }), { name: 'InputError', message: /gold:1: .*word 0/ });
});

test('the gold sentences can lie inside a larger corpus', async () => {
  const links = ['5-5', '', ...LINKS, '7-7'];
  assert.deepEqual((await score(links, [...GOLD, ''], { first_line: 3 })).metrics, EXPECTED);
  await assert.rejects(score(links, GOLD), { name: 'InputError', message: /5 lines but .* 2 lines/ });
  await assert.rejects(score(links, GOLD, { first_line: 5 }), { name: 'InputError', message: /has 5 lines.*need 6/ });
});

test('a repeated link counts once, and no links score worst', async () => {
  assert.deepEqual((await score([`${LINKS[0]} 0-0`, LINKS[1]], GOLD)).metrics, EXPECTED);
  assert.deepEqual((await score(['', ''], GOLD)).metrics, { aer: 100, precision: 0, recall: 0 });
});

test('what is not a link is refused with its line', async () => {
  await assert.rejects(score(GOLD, LINKS), { name: 'InputError', message: /links:1: .*swapped/ });
  await assert.rejects(score(['0-0', '0:1'], GOLD), { name: 'InputError', message: /links:2: "0:1" is not a link/ });
});
