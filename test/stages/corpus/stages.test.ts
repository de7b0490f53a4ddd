import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TextIndex } from '../../../stages/corpus/digests.js';
import { type Corpus, readCorpus, selectRows } from '../../../stages/corpus/folder.js';
import { assertPinned, file, runStage, scratch } from '../harness.js';
import { corpusFolder, corpusOf } from './helpers.js';

/** Every column tells its row, so a shifted one shows. */
function numbered(count: number): Corpus {
  const column = (text: (row: number) => string) => Array.from({ length: count }, (_, row) => text(row));
  return {
    source: column((row) => `Das ist der Satz ${row}`),
    target: column((row) => `This is sentence ${row}`),
    documents: column((row) => `doc${Math.floor(row / 7)}`),
    labels: column((row) => ['good', 'bad', '1'][row % 3]),
    scores: column(String),
  };
}

const whole = numbered(25_000);
const corpus = await corpusFolder(whole);

/** The rows of the whole corpus that a part holds, checking that its columns are aligned and in order. */
function rowsOf(part: Corpus): number[] {
  const rows = (part.scores ?? assert.fail()).map(Number);
  assert.deepEqual(
    part,
    selectRows(
      whole,
      rows.toSorted((a, b) => a - b),
    ),
  );
  return rows;
}

async function splitOf(folder: string, settings: object): Promise<Corpus[]> {
  return Promise.all(
    Object.values((await runStage('corpus/split', { corpus: folder }, settings)).outputs).map(readCorpus),
  );
}

test('a corpus is read as it was written, even with no pairs, and another folder is refused', async () => {
  assert.deepEqual(await readCorpus(corpus), whole);
  assert.deepEqual(await readCorpus(await corpusFolder(numbered(0))), numbered(0));
  await assert.rejects(readCorpus(scratch({ source: '' })), /not a corpus: it has no file named "target"/);
});

test('cleaning counts each dropped pair under its first fault', async () => {
  const pairs = [
    ['gut', 'good'],
    ['\xa0', 'empty'],
    ['a b c d e f', 'a b c d e'],
    ['a b c d', 'a'],
    ['a b c', 'a'],
    ['Im Test , ja .', 'x y'],
    ['anders', 'In the test'],
    ['gut ', 'good'],
    ['gut', 'fine'],
  ];
  const dirty = {
    source: pairs.map(([source]) => source),
    target: pairs.map(([, target]) => target),
    labels: [...'012345678'],
  };
  const exclude = [file(['im test, ja.', '']), await corpusFolder({ source: ['y'], target: ['IN THE TEST'] })];
  const inputs = { corpus: await corpusFolder(dirty), exclude };
  const settings = { max_length: 5, max_ratio: 3 };
  const result = await runStage('corpus/clean', inputs, settings);
  assert.deepEqual(await readCorpus(result.outputs.corpus), selectRows(dirty, [0, 4, 8]));
  const faults = { too_short: 1, too_long: 1, bad_ratio: 1, overlapping: 2, duplicates: 1 };
  assert.deepEqual(result.metrics, { pairs: 3, dropped: 6, ...faults });
  assert.match(result.warnings[0], /Most pairs were dropped/);
  assert.deepEqual((await corpusOf('corpus/clean', inputs, { ...settings, duplicates: 'sources' })).labels, ['0', '4']);
  assert.deepEqual((await corpusOf('corpus/clean', inputs, { ...settings, duplicates: 'keep' })).labels, [
    '0',
    '4',
    '7',
    '8',
  ]);
});

test('lengths can be counted in characters', async () => {
  const inputs = { corpus: await corpusFolder({ source: ['我们明天再来'], target: ['We will come again tomorrow'] }) };
  assert.equal((await runStage('corpus/clean', inputs, { max_ratio: 4 })).metrics.pairs, 0);
  assert.equal((await runStage('corpus/clean', inputs, { max_ratio: 4, unit: 'characters' })).metrics.pairs, 1);
});

test('distinct texts get distinct numbers as the index grows', () => {
  const index = new TextIndex();
  for (let pass = 0; pass < 2; pass++)
    assert.deepEqual(
      whole.source.map((text) => index.add(text)),
      [...whole.source.keys()],
    );
});

test('a split by pairs has the exact sizes and every pair once', async () => {
  const parts = (await splitOf(corpus, { by: 'pairs', dev: 500, test: 0.07 })).map(rowsOf);
  assert.deepEqual(
    parts.map((rows) => rows.length),
    [22_750, 500, 1750],
  );
  assert.equal(new Set(parts.flat()).size, 25_000);
  assert.deepEqual(rowsOf((await splitOf(corpus, { by: 'pairs', dev: 0, test: 0.07 }))[2]), parts[2]);
  assert.notDeepEqual(rowsOf((await splitOf(corpus, { by: 'pairs', test: 0.07, seed: 2 }))[2]), parts[2]);
});

test('deleting a row hardly changes the test set', async () => {
  const source = Array.from({ length: 1000 }, (_, row) => `Satz ${row}`);
  const testSetOf = async (rows) =>
    (await splitOf(await corpusFolder({ source: rows, target: rows }), { dev: 50, test: 50 }))[2].source;
  const [before, after] = [await testSetOf(source), await testSetOf(source.slice(1))];
  assert.ok(after.filter((sentence) => before.includes(sentence)).length >= 49);
});

test('by default no document, or else no source sentence, is in two sets', async () => {
  const inOneSet = (sets: string[][]) =>
    assert.equal(sets.flatMap((set) => [...new Set(set)]).length, new Set(sets.flat()).size);
  const parts = await splitOf(corpus, { dev: 100, test: 100 });
  inOneSet(parts.map(({ documents = [] }) => documents));
  assert.deepEqual(
    parts.map((part) => rowsOf(part).length),
    [24_790, 105, 105],
  );

  const source = Array.from({ length: 300 }, (_, row) => `${row % 2 ? 'SATZ' : 'Satz'} ${row % 151}`);
  const repeated = await splitOf(await corpusFolder({ source, target: source }), { dev: 50, test: 50 });
  inOneSet(repeated.map((part) => part.source.map((text) => text.toLowerCase())));
});

test('a split that would leave a set empty is refused', async () => {
  const small = await corpusFolder(numbered(7));
  await assert.rejects(
    splitOf(small, { dev: 1, test: 1 }),
    /7 pairs in 1 documents, which leaves none for dev.*by: pairs/,
  );
  await assert.rejects(splitOf(small, { dev: 3, test: 4, by: 'pairs' }), /leaves none for train/);
});

test('a sample is spread over the corpus, and a larger one contains a smaller', async () => {
  const small = rowsOf(await corpusOf('corpus/sample', { corpus }, { pairs: 1000 }));
  const large = new Set(rowsOf(await corpusOf('corpus/sample', { corpus }, { fraction: 0.2 })));
  assert.deepEqual([small.length, large.size], [1000, 5000]);
  assert.ok(small.every((row) => large.has(row)));
  assert.ok(Math.abs(small[500] - 12_500) < 1500);
  assert.equal(rowsOf(await corpusOf('corpus/sample', { corpus }, { pairs: 10, by: 'documents' })).length, 14);
  const all = await runStage('corpus/sample', { corpus }, { pairs: 30_000 });
  assert.deepEqual([all.metrics, all.warnings.length], [{ pairs: 25_000, dropped: 0 }, 1]);
});

test('labels are matched whatever their case, padding or type, and a misspelt one is told', async () => {
  const folder = await corpusFolder({
    source: [...'abcd'],
    target: [...'wxyz'],
    labels: [' Good', 'BAD', '1.0', 'good\t'],
  });
  assert.deepEqual((await corpusOf('corpus/filter', { corpus: folder }, { keep: ['GOOD ', 1] })).target, [...'wyz']);
  assert.equal(rowsOf(await corpusOf('corpus/filter', { corpus }, { drop: ['Good'] })).length, 16_666);
  await assert.rejects(
    runStage('corpus/filter', { corpus }, { keep: ['god'] }),
    /"god". The labels are "good", "bad", "1"/,
  );
  assert.match(
    (await runStage('corpus/filter', { corpus }, { drop: ['god'] })).warnings[0],
    /No pair has the label "god"/,
  );
  const unlabelled = await corpusFolder({ source: ['a'], target: ['b'] });
  await assert.rejects(runStage('corpus/filter', { corpus: unlabelled }, { keep: ['a'] }), /has no labels/);
});

test('joined corpora keep their documents apart, and the columns that all have', async () => {
  const first = await corpusFolder({ source: ['a'], target: ['x'], documents: ['d'], labels: ['l'], scores: ['1'] });
  const second = await corpusFolder({ source: ['b', 'c'], target: ['y', 'z'], labels: ['m', 'n'] });
  const result = await runStage('corpus/concatenate', { corpora: [first, first, second] });
  const documents = ['1:d', '2:d', '3:1', '3:2'];
  const expected = { source: [...'aabc'], target: [...'xxyz'], documents, labels: [...'llmn'] };
  assert.deepEqual(await readCorpus(result.outputs.corpus), expected);
  assert.deepEqual(result.warnings, ['The scores are left out, since some of the corpora have none.']);
});

test('each side is normalized as asked, and the other columns are not', async () => {
  const folder = await corpusFolder({ source: ['Cafe\u0301\xa0 A|'], target: ['है| B'], documents: ['Doc  1'] });
  const normalized = await corpusOf('corpus/normalize', { corpus: folder }, { lowercase: 'source', hindi: 'target' });
  assert.deepEqual(normalized, { source: ['café a|'], target: ['है। B'], documents: ['Doc  1'] });
});

test('statistics count pairs, words and labels', async () => {
  const source = ['a b', 'a\xa0b', 'a b c d e', ''];
  const folder = await corpusFolder({ source, target: [...'xxyz'], documents: [...'ppqq'], labels: [...'nPpp'] });
  const { metrics } = await runStage('corpus/statistics', { corpus: folder });
  const lengths = { source_mean_length: 2.25, source_median_length: 2, source_p95_length: 5, source_max_length: 5 };
  const counts = { pairs: 4, documents: 2, duplicates: 1, empty_sides: 1, source_words: 9, source_distinct_words: 5 };
  assert.deepEqual(metrics, { ...metrics, ...counts, ...lengths, target_words: 4, labels: { p: 3, n: 1 } });
});

test('a table or markup in `exclude`, which would exclude nothing, is refused', async () => {
  const corpus = await corpusFolder(numbered(3));
  const clean = (lines) => runStage('corpus/clean', { corpus, exclude: file(lines) });
  for (const lines of [
    ['Ja.\tYes.', '', 'Nein.\tNo.'],
    ['"de";"en"', 'Ja.;Yes.'],
    ['{"de": "Ja.", "en": "Yes."}'],
    ['<refset>', '<doc docid="a">', '<seg id="1">Yes.</seg>'],
  ]) {
    await assert.rejects(clean(lines), /not one sentence a line. Read it with corpus\/load/);
  }
  const headless = file(['Ja.,Yes.'], 'test.CSV');
  await assert.rejects(runStage('corpus/clean', { corpus, exclude: headless }), /CSV is a table/);
  for (const lines of [[], ['Yes, it is.\t', 'A\ttab.']]) assert.equal((await clean(lines)).metrics.pairs, 3);
});

test('the outputs of the corpus stages are pinned', async () => {
  const inputs = { corpus: await corpusFolder(numbered(60)) };
  const exclude = file(['this is sentence 3']);
  assertPinned(await runStage('corpus/clean', { ...inputs, exclude }), 'v2 corpus=1 lines=1 4434baba15e1');
  assertPinned(
    await runStage('corpus/normalize', inputs, { lowercase: true }),
    'v1 corpus=1 lines=1 normalizer=1 29c82024ad0c',
  );
  assertPinned(
    await runStage('corpus/split', inputs, { dev: 10, test: 10 }),
    'v3 corpus=1 lines=1 random=1 43b14830f042',
  );
  assertPinned(await runStage('corpus/sample', inputs, { pairs: 10 }), 'v3 corpus=1 lines=1 random=1 2b7a560dd2c9');
  assertPinned(
    await runStage('corpus/concatenate', { corpora: [inputs.corpus, inputs.corpus] }),
    'v2 corpus=1 lines=1 193a158dab5e',
  );
  assertPinned(await runStage('corpus/filter', inputs, { keep: ['bad'] }), 'v1 corpus=1 lines=1 cbb43637f289');
  assertPinned(await runStage('corpus/statistics', inputs), 'v1 corpus=1 lines=1 f72f252c01b4');
});
