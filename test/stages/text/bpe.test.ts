import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { createSegmenter, createWordSegmenter, undoBpe } from '../../../stages/text/bpe.js';
import { BlockSegmenter, undoBpeInPlace } from '../../../stages/text/bpe-blocks.js';
import { learnCodes } from '../../../stages/text/bpe-learner.js';
import { type Codes, readCodes } from '../../../stages/text/codes.js';
import { file } from '../harness.js';

const codesOf = (...merges: string[]): Codes => ({ version: '0.2', merges: merges.map((merge) => merge.split(' ')) });
const LOW = codesOf('l o', 'lo w', 'e r</w>', 'low er</w>', 'lo w</w>');

/** The definition of BPE, with no care for speed: count every pair again after each merge. */
function learnPlainly(counts: [string, number][]): string[][] {
  let words = counts.map(([word, count]) => ({ symbols: `${[...word].join(' ')}</w>`.split(' '), count }));
  const merges: string[][] = [];
  for (;;) {
    const totals = new Map<string, number>();
    for (const { symbols, count } of words) {
      const pairs = symbols.slice(1).map((right, at) => `${symbols[at]} ${right}`);
      for (const pair of pairs) totals.set(pair, (totals.get(pair) ?? 0) + count);
    }
    // UTF-8 sorts by code point.
    const [best] = [...totals].sort((a, b) => b[1] - a[1] || Buffer.compare(Buffer.from(b[0]), Buffer.from(a[0])));
    if (!best || best[1] < 2) return merges;
    merges.push(best[0].split(' '));
    const pattern = new RegExp(`(?<!\\S)${best[0]}(?!\\S)`, 'g');
    const merged = best[0].replace(' ', '');
    words = words.map(({ symbols, count }) => ({
      symbols: symbols.join(' ').replace(pattern, merged).split(' '),
      count,
    }));
  }
}

const word = fc.string({ unit: fc.constantFrom(...'aabａ😀'), minLength: 1 });
const wordCounts = fc.uniqueArray(fc.tuple(word, fc.integer({ min: 1, max: 3 })), { selector: ([text]) => text });

test('learning equals the plain definition, with overlaps and ties by code point', () => {
  fc.assert(
    fc.property(wordCounts, (counts) =>
      assert.deepEqual(learnCodes(counts, { merges: 1000 }).merges, learnPlainly(counts)),
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('the total of symbols includes the inner and the final characters', () => {
  assert.equal(learnCodes([['abcdea', 2]], { merges: 8, totalSymbols: true }).merges.length, 2);
});

test('merges apply by rank, from the left, and the first of two equal ones counts', () => {
  assert.equal(createSegmenter(LOW)('lower low lowest a'), 'lower low low@@ e@@ s@@ t a');
  assert.equal(createSegmenter(codesOf('a a'))('aaaa aaaaa'), 'aa@@ a@@ a aa@@ aa@@ a');
  assert.equal(createSegmenter(codesOf('b c', 'a b', 'b c'))('abcd'), 'a@@ bc@@ d');
});

test('spaces at the ends stay, and inner runs collapse', () => {
  assert.deepEqual(['  low   low ', '  ', ''].map(createSegmenter(LOW)), ['  low low ', '  ', '']);
});

test('segmenting can be undone, and is the same on lines and on blocks of bytes', () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(...'aabａ😀  \t\xa0') }), { minLength: 1 });
  fc.assert(
    fc.property(wordCounts, lines, (counts, text) => {
      const codes = learnCodes(counts, { merges: 20 });
      const segmented = text.map(createSegmenter(codes));
      const bytes = new BlockSegmenter(createWordSegmenter(codes, {})).segment(Buffer.from(`${text.join('\n')}\n`));
      assert.equal(Buffer.from(bytes).toString(), `${segmented.join('\n')}\n`);
      const collapsed = text.map((line) => line.replace(/(?<=[^ ]) +(?=[^ ])/g, ' '));
      assert.deepEqual(
        segmented.map((line) => undoBpe(line)),
        collapsed,
      );
    }),
    { seed: 1 },
  );
});

test('undoing is the same on lines and on blocks of bytes, whatever the separator', () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(...'a@@@▁▂  \t') }), { minLength: 1 });
  fc.assert(
    fc.property(lines, fc.constantFrom('@@', '@', '▁', '@a@', '▁@'), (text, separator) => {
      const joined = undoBpeInPlace(Buffer.from(`${text.join('\n')}\n`), Buffer.from(separator));
      assert.equal(joined.toString(), text.map((line) => `${undoBpe(line, separator)}\n`).join(''));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a piece outside the vocabulary is cut until its parts are in it', () => {
  assert.equal(createSegmenter(LOW, { vocabulary: new Set(['lo@@', 'er', 'low']) })('lower low'), 'lo@@ w@@ er low');
  assert.equal(createSegmenter(LOW, { vocabulary: new Set() })('lower'), 'lower');
});

test('glossaries are cut out of words and never split', () => {
  const segment = createSegmenter(LOW, { glossaries: ['USA', '\\d+', '(x|y)z'] });
  assert.equal(segment('USA lowUSAlower 1984low axzb'), 'USA low@@ USA@@ lower 1984@@ low a@@ xz@@ b');
  assert.throws(() => createSegmenter(LOW, { glossaries: ['C++'] }), /The glossary "C\+\+" cannot be used/);
});

test('dropout skips the merges whose draw is not above the rate', () => {
  const draws = [0.9, 0.9, 0.9, 0.9, 0.1, 0.9, 0.9, 0.1, 0.9];
  const segment = createSegmenter(LOW, { dropout: { rate: 0.5, draw: () => draws.shift() ?? assert.fail() } });
  assert.equal(segment('lower'), 'lo@@ w@@ er');
  assert.deepEqual(draws, []);
});

test('codes are read whatever their line endings, and in the old version', async () => {
  assert.deepEqual(await readCodes(file('\ufeff#version: 0.2\r\nl o \r\n\r\nlo w\r\n\r\n')), codesOf('l o', 'lo w'));
  assert.equal(createSegmenter(await readCodes(file(['l o', 'w </w>', 'lo w</w>'])))('low lows'), 'low lo@@ w@@ s');
});

test('a file that is not codes is refused with its line', async () => {
  await assert.rejects(readCodes(file(['#version: 0.2', 'a b', 'a b 12'])), /text:3: a merge is two symbols/);
  await assert.rejects(readCodes(file(['#version: 0.2 byte'])), /text:1: .*"0.2 byte"/);
  await assert.rejects(readCodes(file('')), /is empty/);
});
