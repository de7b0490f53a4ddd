import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import type { Json } from '../../../runner/stage.js';
import { parseLinks } from '../../../stages/align/links.js';
import { ConfusionMatrix } from '../../../stages/data/confusion.js';
import { wordOutcomes } from '../../../stages/data/word-outcomes.js';
import { PRONOUNS } from '../../../stages/eval/pronoun-words.js';
import { WordList } from '../../../stages/eval/word-list.js';
import { Random } from '../../../stages/random.js';
import { madeUpLines } from '../eval/noisy-text.js';
import { assertPinned, file, runStage } from '../harness.js';

type Row = [hypothesis: string, reference: string, links: string];

const ROWS: Row[] = [
  ['It is old .', 'it is old .', '0-0 1-1 2-2 3-3'],
  ['She had a view .', 'It had a view .', '0-0 1-1 2-2 3-3 4-4'],
  ['the dog barks', 'his dog barks', '0-0 1-1 2-2'],
  ['take it', 'take', '0-0'],
  ['', 'we', ''],
];

function mine(rows: Row[], settings: Record<string, Json> = {}, more: Record<string, string> = {}) {
  const [hypothesis, reference, links] = [0, 1, 2].map((column) => file(rows.map((row) => row[column])));
  return runStage('data/mine', { hypothesis, reference, links, ...more }, settings);
}

const table = (path: string): string[][] => parse(readFileSync(path), { bom: true });

function kinds(...[hypothesis, reference, links]: Row): string[] {
  const outcomes = wordOutcomes(
    hypothesis.split(' '),
    reference.split(' '),
    parseLinks(links, ''),
    new WordList(PRONOUNS),
  );
  return outcomes.map((outcome) => outcome.kind);
}

test('data/mine is pinned', async () => {
  assertPinned(await mine(ROWS), 'v1 lines=1 pronouns=1 f347c7344e9a');
});

test('by default a sentence is mined when a listed word of its reference did not come out', async () => {
  const { outputs, metrics } = await mine(ROWS);
  assert.equal(readFileSync(outputs.lines, 'utf8'), '2\n3\n5\n');
  const outcomes = { correct: 1, confused: 1, replaced: 1, missing: 1, extra: 1 };
  assert.deepEqual(metrics, { sentences: 5, mined: 3, errors: 3, outcomes });
  assert.equal(readFileSync((await mine(ROWS, { kinds: ['confused', 'extra'] })).outputs.lines, 'utf8'), '2\n4\n');
});

test('swapped pronouns are two errors, but moved ones are none', () => {
  assert.deepEqual(kinds('she said he left', 'he said she left', '0-0 1-1 2-2 3-3'), ['confused', 'confused']);
  assert.deepEqual(kinds('today we leave', 'we leave today', '0-0 2-1'), ['correct']);
});

test('a word stands for one word only, and for an equal one first', () => {
  assert.deepEqual(kinds('i know you', 'i know that you', '0-0 1-1 2-2 2-3'), ['correct', 'missing', 'correct']);
  assert.deepEqual(kinds('it', 'it it', '0-0 0-1'), ['correct', 'missing']);
  assert.deepEqual(kinds('say so', 'say it so', '0-0 0-1 1-2'), ['missing']);
});

test('unlinked words that fill the same place are paired', () => {
  assert.deepEqual(kinds('then she left', 'then it left', '0-0 2-2'), ['confused']);
  assert.deepEqual(kinds('anna left', 'she left', '1-1'), ['replaced']);
  assert.deepEqual(kinds('she came then', 'came then it', '1-0 2-1'), ['missing', 'extra']);
});

test('a word is found with its punctuation attached, but not in "i.e."', () => {
  assert.deepEqual(kinds("it's mine!", 'it is yours,', '0-0 1-2'), ['correct', 'confused']);
  assert.deepEqual(kinds('so do we .', 'i.e. so do i.', '0-1 1-2 2-3'), ['confused']);
});

test('the table shows each error as written, and a formula stays text', async () => {
  const source = file(['Es', '=SUM(A1), "Sie"', '@x', '', 'wir']);
  const { outputs } = await mine(ROWS, {}, { source });
  assert.deepEqual(table(outputs.errors).slice(1), [
    ['2', 'confused', 'It', 'She', '\'=SUM(A1), "Sie"', 'It had a view .', 'She had a view .'],
    ['3', 'replaced', 'his', 'the', "'@x", 'his dog barks', 'the dog barks'],
    ['5', 'missing', 'we', '', 'wir', 'we', ''],
  ]);
});

test('the matrix counts every outcome', async () => {
  assert.deepEqual(
    table((await mine(ROWS)).outputs.confusion).map((row) => row.join(' ')),
    [
      'reference \\ hypothesis we his she it (other) (none)',
      'we 0 0 0 0 0 1',
      'his 0 0 0 0 1 0',
      'she 0 0 0 0 0 0',
      'it 0 0 1 1 0 0',
      '(other) 0 0 0 0 0 0',
      '(none) 0 0 0 1 0 0',
    ],
  );
});

test('the matrix of a long list keeps the words with the most errors, and loses no count', () => {
  const words = Array.from({ length: 300 }, (_, index) => `term${index}`);
  const matrix = new ConfusionMatrix();
  for (const word of words) matrix.add(word, word);
  matrix.add('term299', 'term298');
  const [header, ...rows] = parse(matrix.csvLines(words).join('\n'), { bom: true });
  assert.deepEqual([header.length, ...header.slice(-4, -2)], [203, 'term298', 'term299']);
  assert.equal(
    rows.flatMap((row) => row.slice(1)).reduce((sum, count) => sum + Number(count), 0),
    301,
  );
});

test('any list of words can be mined', async () => {
  const rows: Row[] = [['Mr Miller left', 'Mr Müller left', '0-0 1-1 2-2'], ...ROWS];
  const { outputs } = await mine(rows, {}, { word_list: file(['MÜLLER']) });
  assert.equal(readFileSync(outputs.lines, 'utf8'), '1\n');
});

test('a phrase is mined as one word', async () => {
  const rows: Row[] = [
    ['the Hard Disk and it', 'the hard disk and it', '0-0 1-1 2-2 3-3 4-4'],
    ['a plate for him', 'a Hard Disk for her', '0-0 1-1 1-2 2-3 3-4'],
    ['a floppy disk', 'a hard disk', '0-0 1-1 2-2'],
    ['a hard day', 'a hard job', '0-0 1-1 2-2'],
  ];
  const { outputs, metrics } = await mine(rows, { words: ['hard disk', 'floppy disk', 'it', 'him', 'her'] });
  assert.deepEqual(
    table(outputs.errors)
      .slice(1)
      .map((row) => row.slice(0, 4)),
    [
      ['2', 'replaced', 'Hard Disk', 'plate'],
      ['2', 'confused', 'her', 'him'],
      ['3', 'confused', 'hard disk', 'floppy disk'],
    ],
  );
  assert.deepEqual(metrics.outcomes, { correct: 2, confused: 2, replaced: 1, missing: 0, extra: 0 });
});

test('links made for other text are refused, and finding nothing gets a warning', async () => {
  await assert.rejects(mine([ROWS[0], ['a b', 'a', '0-1']]), {
    name: 'InputError',
    message: /:2: the link 0-1 does not/,
  });
  assert.match((await mine([ROWS[0]])).warnings[0], /nothing was mined/);
});

test('after align/words, exactly the planted errors are found', async () => {
  const random = new Random(1);
  const pronouns = ['he', 'she', 'it'];
  const fillers = madeUpLines(
    1200,
    1,
    Array.from({ length: 80 }, (_, index) => `w${index}`),
    6,
  );
  const sentence = (row: number, pronoun: number) => `${fillers[row]} ${pronouns[pronoun % 3]} ${fillers[600 + row]}`;
  const planted = Array.from({ length: 600 }, () => random.float() < 0.15);
  const reference = file(planted.map((_, row) => sentence(row, row)));
  const hypothesis = file(planted.map((wrong, row) => sentence(row, row + Number(wrong))));
  const { links } = (await runStage('align/words', { source: hypothesis, target: reference })).outputs;
  const { outputs } = await runStage('data/mine', { hypothesis, reference, links }, { kinds: ['confused'] });
  assert.equal(
    readFileSync(outputs.lines, 'utf8'),
    planted.map((wrong, row) => (wrong ? `${row + 1}\n` : '')).join(''),
  );
});
