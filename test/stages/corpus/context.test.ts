import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { contextFinder } from '../../../stages/corpus/context.js';
import { readCorpus } from '../../../stages/corpus/folder.js';
import { assertPinned, file, runStage, scratch } from '../harness.js';

const documents = scratch({ source: 'A\nB\nC\nD\nE\n', target: 'a\nb\nc\nd\ne\n', documents: '1\n1\n1\n2\n2\n' });
const added = await runStage('corpus/context', { corpus: documents });
const contextOf = async ({ outputs }) => (await readCorpus(outputs.corpus)).context;

test('a context is the sentence before, and never crosses into another document', async () => {
  assert.deepEqual(await contextOf(added), ['', 'A', 'B', '', 'D']);
  assert.deepEqual(added.metrics, { pairs: 5, with_context: 3 });
  assertPinned(added, 'v1 corpus=1 lines=1 e10219f513dc');
});

test('where the batches are cut makes no difference', () => {
  const names = fc.array(fc.constantFrom('x', 'y', ' x', ''), { maxLength: 20 });
  fc.assert(
    fc.property(names, fc.nat(20), (given, cut) => {
      const source = given.map((_, row) => `s${row}`);
      const find = contextFinder();
      const found = [...find(source.slice(0, cut), given.slice(0, cut)), ...find(source.slice(cut), given.slice(cut))];
      const follows = (row) => given[row] !== '' && given[row].trim() === given[row - 1]?.trim();
      assert.deepEqual(
        found,
        source.map((_, row) => (follows(row) ? source[row - 1] : '')),
      );
    }),
    { seed: 1 },
  );
});

test('subsets, shuffles and samples keep the true context of each sentence', async () => {
  const { corpus } = added.outputs;
  const subset = await runStage('data/select', { corpus, lines: file(['5', '3', '1']) });
  assert.deepEqual(await contextOf(subset), ['D', 'B', '']);
  const mixed = await runStage('data/mix', { corpus, subset: subset.outputs.corpus }, { shuffle: true });
  const sampled = await runStage('corpus/sample', { corpus: mixed.outputs.corpus }, { pairs: 9 });
  const { source, context } = await readCorpus(sampled.outputs.corpus);
  const truth = { A: '', B: 'A', C: 'B', D: '', E: 'D' };
  assert.deepEqual(
    context,
    source.map((sentence) => truth[sentence]),
  );
});

test('a context is normalized as its source is', async () => {
  const lower = await runStage('corpus/normalize', { corpus: added.outputs.corpus }, { lowercase: 'source' });
  assert.deepEqual(await contextOf(lower), ['', 'a', 'b', '', 'd']);
});

test('lone sentences join a corpus with an empty context, but documents do not', async () => {
  const lone = scratch({ source: 'F\nG\n', target: 'f\ng\n' });
  const joined = await runStage('corpus/concatenate', { corpora: [added.outputs.corpus, lone] });
  assert.deepEqual(await contextOf(joined), ['', 'A', 'B', '', 'D', '', '']);
  const halfDone = await runStage('corpus/concatenate', { corpora: [added.outputs.corpus, documents] });
  assert.equal(await contextOf(halfDone), undefined);
  assert.match(halfDone.warnings[0], /context .* left out/);
});

test('pairs with no name in a corpus of documents stand alone when it is joined, split or sampled', async () => {
  const corpus = scratch({ source: 'A\nB\nC\nD\nE\n', target: 'a\nb\nc\nd\ne\n', documents: '\n\n\n1\n1\n' });
  const joined = await runStage('corpus/concatenate', { corpora: [corpus] });
  assert.deepEqual(await contextOf(await runStage('corpus/context', joined.outputs)), ['', '', '', '', 'D']);
  const nameless = scratch({ source: 'A\nB\nC\nD\n', target: 'a\nb\nc\nd\n', documents: '\n\n\n\n' });
  const { metrics } = await runStage('corpus/split', { corpus: nameless }, { dev: 1, test: 1 });
  assert.deepEqual(metrics, { test_pairs: 1, dev_pairs: 1, train_pairs: 2 });
  assert.equal((await runStage('corpus/sample', { corpus: nameless }, { pairs: 3, by: 'documents' })).metrics.pairs, 3);
});

test('corpus/load takes a context as people save it, also an empty last one', async () => {
  const inputs = { source: file(['A', 'B']), target: file(['a', 'b']), context: file('\uFEFFZ \r\n\r\n') };
  assert.deepEqual(await contextOf(await runStage('corpus/load', inputs)), ['Z', '']);
});

test('a corpus with no documents, or with a context already, is refused', async () => {
  await assert.rejects(
    runStage('corpus/context', { corpus: scratch({ source: 'A\n', target: 'a\n' }) }),
    /no documents/,
  );
  await assert.rejects(runStage('corpus/context', { corpus: added.outputs.corpus }), /context already/);
});
