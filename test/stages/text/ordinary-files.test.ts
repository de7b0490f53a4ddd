/** Faults that users have reported of other tools, each tried on every stage that could have it. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readLines, splitWords } from '../../../stages/io/lines.js';
import { createSegmenter, undoBpe } from '../../../stages/text/bpe.js';
import { readCodes } from '../../../stages/text/codes.js';
import { createTokenizer } from '../../../stages/text/tokenizer.js';
import { readWordCounts } from '../../../stages/text/word-counts.js';
import { corpusFolder, corpusOf } from '../corpus/helpers.js';
import { file, runStage } from '../harness.js';

const codes = file(['#version: 0.2', 'a b</w>']);
const LINE_STAGES = [
  ['text/tokenize', {}, { language: 'en' }],
  ['text/detokenize', {}, { language: 'en' }],
  ['text/normalize', {}, { unicode: 'nfkc', hindi: true }],
  ['text/apply-bpe', { codes }, {}],
  ['text/apply-bpe', { codes }, { dropout: 0.5 }],
  ['text/undo-bpe', {}, {}],
] as const;
const TEXT_STAGES = [...LINE_STAGES, ['text/learn-bpe', {}, {}], ['text/vocabulary', {}, {}]] as const;

/** What Python's `splitlines` or a Windows editor would take for the end of a line. */
const FALSE_ENDS = [...'\r\v\f\x1c\x1d\x1e\x85\u2028\u2029'];
const ODD_SPACES = [...'\t\xa0\u2009\u202f\u3000', ...FALSE_ENDS];

async function output([name, inputs, settings]: (typeof TEXT_STAGES)[number], content: string): Promise<string> {
  const { outputs } = await runStage(name, { text: file(content), ...inputs }, settings);
  return readFileSync(Object.values(outputs)[0], 'utf8');
}

test('only LF ends a line, and an empty line gives one empty line', async () => {
  const lines = ['', ...FALSE_ENDS.map((end) => `ab${end}ab@@`), '', '', 'ab', ''];
  for (const stage of LINE_STAGES) {
    const written = (await output(stage, `${lines.join('\n')}\n`)).split('\n').slice(0, -1);
    assert.deepEqual(written.map(Boolean), lines.map(Boolean), stage[0]);
  }
  const { source, target } = await corpusOf('corpus/load', {
    source: file(lines),
    target: file(lines.map((_, row) => `${row}`)),
  });
  assert.deepEqual([source.map(Boolean), target.at(-1)], [lines.map(Boolean), `${lines.length - 1}`]);
});

test('a BOM, CRLF or a missing final newline changes no output', async () => {
  const clean = 'ab ab, cab.\n\nab cab ab\n';
  for (const stage of TEXT_STAGES) {
    const expected = await output(stage, clean);
    for (const saved of [`\ufeff${clean}`, clean.replaceAll('\n', '\r\n'), clean.trimEnd(), clean.replace(' ', '\r')]) {
      assert.equal(await output(stage, saved), expected, stage[0]);
    }
  }
});

test('a blank line at the end changes no corpus, codes or vocabulary, even after other stages', async () => {
  const clean = 'ab ab\ncab ab\n';
  for (const stage of TEXT_STAGES.slice(-2))
    assert.equal(await output(stage, `${clean}\n`), await output(stage, clean));
  for (const stage of LINE_STAGES) {
    const load = async (text: string) =>
      corpusOf('corpus/load', { source: file(await output(stage, text)), target: file('x\ny\n') });
    assert.deepEqual(await load(`${clean}\n`), await load(clean));
  }
});

test('codes and vocabularies that hold odd spaces can be read again', async () => {
  for (const space of ODD_SPACES.filter((character) => character !== '\r')) {
    const word = `a${space}b`;
    const text = file([`${word} ${space} ${word}`]);
    const learnt = await readCodes((await runStage('text/learn-bpe', { text })).outputs.codes);
    assert.equal(createSegmenter(learnt)(word), word);
    assert.deepEqual(await readWordCounts((await runStage('text/vocabulary', { text })).outputs.vocabulary), [
      [word, 2],
    ]);
  }
});

test('every stage that counts or rewrites words takes the same characters for whitespace', async () => {
  const source = ODD_SPACES.map((space, row) => `ab${space}${row}`);
  const spaced = source.map((_, row) => `ab ${row}`);
  assert.deepEqual(source.map(splitWords), spaced.map(splitWords));
  for (const [name, , settings] of LINE_STAGES.slice(0, 3)) {
    assert.deepEqual(await readLines((await runStage(name, { text: file(source) }, settings)).outputs.text), spaced);
  }
  const corpus = await corpusFolder({ source, target: source });
  assert.equal((await runStage('corpus/clean', { corpus }, { min_length: 2, max_length: 2 })).metrics.dropped, 0);
  assert.equal((await runStage('corpus/statistics', { corpus })).metrics.source_words, 2 * source.length);
});

test('combining marks stay in their words, in any script and language', () => {
  const words = ['हिन्दी', 'ज़्यादा', 'தமிழ்', 'বাংলার্থ', 'ಕನ್ನಡ', 'น้ำ', 'مُحَمَّد', 'שָׁלוֹם', 'Tiếng'.normalize('NFD')];
  for (const language of ['hi', 'ta', 'en'])
    assert.equal(createTokenizer(language)(`${words.join(' ')}!`), `${words.join(' ')} !`);
});

test('no separator is left dangling at the end of a line', async () => {
  for (const line of ['a@@ b c@@', 'a@@ b c@@ ']) assert.equal(undoBpe(line), 'ab c');
  assert.equal(await output(LINE_STAGES[5], 'a@@ b@@\r\nc@@'), 'ab\nc\n');
});

test('a stray blank line inside any column is refused, with both counts', async () => {
  const even = {
    source: file(['a', 'b']),
    target: file(['x', 'y']),
    labels: file(['p', 'q']),
    documents: file(['d', 'd']),
  };
  for (const column of Object.keys(even)) {
    const inputs = { ...even, [column]: file(['1', '', '2'], 'shifted') };
    await assert.rejects(runStage('corpus/load', inputs), /shifted has 3 lines but .*text has 2 lines/);
  }
});

test('blank sentences are dropped as pairs, so the sides stay aligned', async () => {
  const { outputs } = await runStage('corpus/load', {
    source: file(['a', '', 'c', 'd']),
    target: file(['w', 'x', '', 'z']),
  });
  assert.deepEqual(await corpusOf('corpus/clean', outputs), { source: ['a', 'd'], target: ['w', 'z'] });
});

test('a line break or tab inside a segment becomes a space, in every format', async () => {
  const tables = [
    'source,target\n"a\r\nb\tc",x\n',
    '{"source": "a\\r\\nb\\tc", "target": "x"}\n',
    '<tmx><tu><tuv xml:lang="de"><seg>a&#13;&#10;b&#9;c</seg></tuv><tuv xml:lang="en"><seg>x</seg></tuv></tu></tmx>',
  ];
  for (const table of tables)
    assert.deepEqual(await corpusOf('corpus/load', { table: file(table) }), { source: ['a b c'], target: ['x'] });
});
