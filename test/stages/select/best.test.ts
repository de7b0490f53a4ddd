import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { Json } from '../../../runner/stage.js';
import { builtInStages } from '../../../stages/index.js';
import { assertPinned, runStage, scratch } from '../harness.js';

async function pick(scores: Record<string, number | null>, candidates: string[], settings: Record<string, Json> = {}) {
  const metric = String(settings.metric ?? 'bleu');
  const metrics = scratch(
    Object.fromEntries(Object.entries(scores).map(([entry, score]) => [entry, JSON.stringify({ [metric]: score })])),
  );
  const inputs = { metrics, candidates: scratch(Object.fromEntries(candidates.map((entry) => [entry, entry]))) };
  const result = await runStage('select/best', inputs, { metric, replicates: ['seed'], ...settings });
  return { ...result, best: readFileSync(result.outputs.best, 'utf8') };
}

const SCORES = { 'lr=1,seed=1': 30, 'lr=1,seed=2': 10, 'lr=2,seed=1': 21, 'lr=2,seed=2': 23 };

test('the mean over replicates decides, not the luckiest run', async () => {
  const { best, metrics } = await pick(SCORES, ['lr=1', 'lr=2']);
  assert.deepEqual([best, metrics], ['lr=2', { score: 22, chosen: 'lr=2', means: { 'lr=1': 20, 'lr=2': 22 } }]);
  assert.equal((await pick(SCORES, Object.keys(SCORES))).best, 'lr=2,seed=2');
  assert.equal((await pick({ 'seed=1': 1, 'seed=2': 2 }, ['seed=1', 'seed=2'])).best, 'seed=2');
});

test('its outputs are pinned', async () => {
  assertPinned(await pick(SCORES, ['lr=1', 'lr=2']), 'v2 f967b06be862');
});

test('for a loss or an error rate the lowest is best', async () => {
  const cases = [
    { metric: 'dev_loss' },
    { metric: 'ter' },
    { metric: 'latter' },
    { prefer: 'lowest' },
    { metric: 'ter', prefer: 'highest' },
  ];
  const picked = await Promise.all(
    cases.map(async (settings) => (await pick(SCORES, ['lr=1', 'lr=2'], settings)).best),
  );
  assert.deepEqual(picked, ['lr=1', 'lr=1', 'lr=2', 'lr=1', 'lr=2']);
});

test('for every built-in metric, the end that its stage calls better is best', async () => {
  for (const [metric, end] of builtInStages.flatMap(({ better = {} }) => Object.entries(better))) {
    if (end === 'neither') continue;
    const { best } = await pick({ 'is=lower': 1, 'is=higher': 2 }, ['is=lower', 'is=higher'], { metric });
    assert.equal(best, `is=${end}`, metric);
  }
});

test('a candidate that diverged is passed over, and mismatched gathers are named', async () => {
  const { best, warnings } = await pick({ ...SCORES, 'lr=2,seed=1': null }, ['lr=1', 'lr=2']);
  assert.deepEqual([best, warnings.length], ['lr=1', 1]);
  await assert.rejects(pick(SCORES, ['size=1']), /gather both over the same axes/);
});
