import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Json } from '../../../runner/stage.js';
import { readCorpus } from '../../../stages/corpus/folder.js';
import { randomRows } from '../../../stages/data/select.js';
import { assertPinned, file, runStage } from '../harness.js';
import { numberedCorpus } from './numbered-corpus.js';

const corpus = numberedCorpus('a', 50, 'documents', 'phases');

async function select(lines: string, settings: Record<string, Json> = {}) {
  const result = await runStage('data/select', { corpus, lines: file(lines, 'lines') }, settings);
  return { ...result, subset: await readCorpus(result.outputs.corpus) };
}

test('data/select is pinned', async () => {
  assertPinned(await select('1\n2\n3\n', { random: true }), 'v1 corpus=1 lines=1 random=1 46fa62578abf');
});

test('it takes the listed lines of every column, however the list was saved', async () => {
  const { subset, metrics } = await select('\ufeff2\r\n\r\n 50 ');
  assert.deepEqual(subset, {
    source: ['a2', 'a50'],
    target: ['A2', 'A50'],
    documents: ['2', '50'],
    phases: ['2', '50'],
  });
  assert.deepEqual(metrics, { pairs: 2 });
});

test('it keeps the order and repeats of the list, and drops phases that would fall', async () => {
  const { subset } = await select('3\n1\n3\n');
  assert.deepEqual([subset.source, subset.phases], [['a3', 'a1', 'a3'], undefined]);
});

test('a corpus of many batches gives the same rows', async () => {
  const numbers = [1, 1, 38_000, ...Array.from({ length: 3000 }, (_, index) => 38_001 + index), 100_000];
  const inputs = { corpus: numberedCorpus('a', 100_000, 'labels'), lines: file(numbers.map(String)) };
  const { labels, target } = await readCorpus((await runStage('data/select', inputs)).outputs.corpus);
  assert.deepEqual([labels, target], [numbers.map(String), numbers.map((number) => `A${number}`)]);
});

test('an empty list gives an empty corpus, with a warning', async () => {
  const { subset, warnings } = await select('');
  assert.deepEqual([subset.source, warnings.length], [[], 1]);
});

test('the random control has the same size, whole rows, and follows its seed', async () => {
  const drawn = async (seed: number) => (await select('1\n2\n3\n4\n5\n6\n', { random: true, seed })).subset;
  const subset = await drawn(1);
  assert.equal(new Set(subset.source).size, 6);
  assert.deepEqual(
    subset.target,
    subset.source.map((line) => line.toUpperCase()),
  );
  assert.deepEqual(await drawn(1), subset);
  assert.notDeepEqual(await drawn(2), subset);
});

test('every row is drawn about equally often', () => {
  const times = Array(10).fill(0);
  for (let seed = 0; seed < 2000; seed++) for (const row of randomRows(10, 3, seed)) times[row]++;
  assert.ok(
    times.every((count) => Math.abs(count - 600) < 80),
    times.join(),
  );
});

test('a line that the corpus lacks, or no number, is refused with its place', async () => {
  await assert.rejects(select('1\n0\n'), { name: 'InputError', message: /lines:2: there is no line 0 .* 1 to 50/ });
  await assert.rejects(select('51\n'), { name: 'InputError', message: /lines:1: there is no line 51/ });
  await assert.rejects(select('1\n\n2.5\n'), { name: 'InputError', message: /lines:3: "2.5" is not a line number/ });
  await assert.rejects(select('1\n'.repeat(51), { random: true }), { name: 'InputError', message: /only 50 to draw/ });
});
