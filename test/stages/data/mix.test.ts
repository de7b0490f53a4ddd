import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Json } from '../../../runner/stage.js';
import { readCorpus } from '../../../stages/corpus/folder.js';
import { mixStage } from '../../../stages/data/definitions.js';
import { assertPinned, runStage } from '../harness.js';
import { numberedCorpus } from './numbered-corpus.js';

const corpus = numberedCorpus('d', 3, 'documents');
const subset = numberedCorpus('s', 2, 'documents');

async function mix(settings: Record<string, Json>, inputs: Record<string, string> = { corpus, subset }) {
  const result = await runStage('data/mix', inputs, settings);
  const mixed = await readCorpus(result.outputs.corpus);
  return { ...result, mixed, layout: mixed.source.map((line, row) => `${mixed.phases?.[row]}:${line}`).join(' ') };
}

test('data/mix is pinned', async () => {
  const results = [await mix({}), await mix({ shuffle: true })];
  assertPinned(
    results[0],
    'v1 corpus=1 lines=1 random=1 921dfe0bdce8',
    results.map(({ metrics, mixed }) => [metrics, mixed]),
  );
});

test('each pass is a phase, and the default is two over the corpus and one over the subset', async () => {
  const { layout, metrics } = await mix({});
  assert.equal(layout, '1:d1 1:d2 1:d3 2:d1 2:d2 2:d3 3:s1 3:s2');
  assert.deepEqual(metrics, { pairs: 8, phases: 3 });
  assert.equal((await mix({ schedule: ['subset', 'corpus'] })).layout, '1:s1 1:s2 2:d1 2:d2 2:d3');
  assert.equal((await mix({ schedule: ['subset'] })).layout, '1:s1 1:s2');
  assert.equal((await mix({ schedule: ['corpus'] }, { corpus })).layout, '1:d1 1:d2 1:d3');
});

test('a shuffle makes one phase of the same whole rows', async () => {
  const large = { corpus: numberedCorpus('d', 9000, 'documents'), subset };
  const [{ mixed, metrics }, ordered] = [await mix({ shuffle: true }, large), (await mix({}, large)).mixed];
  assert.deepEqual([new Set(mixed.phases), metrics.phases], [new Set(['1']), 1]);
  assert.notDeepEqual(mixed.source, ordered.source);
  assert.deepEqual(mixed.source.toSorted(), ordered.source.toSorted());
  assert.deepEqual(
    mixed.target,
    mixed.source.map((line) => line.toUpperCase()),
  );
  assert.deepEqual(
    mixed.documents,
    mixed.source.map((line) => line.slice(1)),
  );
  assert.notDeepEqual((await mix({ shuffle: true, seed: 2 }, large)).mixed.source, mixed.source);
});

test("an input's own phases stay apart, and an empty pass leaves no gap", async () => {
  const inputs = { corpus: numberedCorpus('d', 2, 'phases'), subset: numberedCorpus('s', 0) };
  assert.equal((await mix({ schedule: ['corpus', 'subset', 'corpus'] }, inputs)).layout, '1:d1 2:d2 3:d1 4:d2');
  await assert.rejects(mix({ schedule: ['subset'] }, inputs), { name: 'InputError', message: /no sentence pair/ });
});

test('a column that only one corpus has is left out, with a warning', async () => {
  const { mixed, warnings } = await mix({}, { corpus, subset: numberedCorpus('s', 2) });
  assert.equal(mixed.documents, undefined);
  assert.match(warnings[0], /`documents`/);
});

test('a pass over an input that is not given is found before anything runs', () => {
  const settings = { schedule: ['corpus', 'subset', 'subset'], shuffle: false, seed: 1 } as const;
  assert.deepEqual(mixStage.check?.(settings, ['corpus']), [
    '`schedule` has a pass over `subset`, but that input is not given.',
  ]);
});
