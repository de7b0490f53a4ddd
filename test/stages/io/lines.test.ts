import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { readAligned, readLines, splitWords, writeLines } from '../../../stages/io/lines.js';
import { file, scratch } from '../harness.js';

const many = Array.from({ length: 60_000 }, (_, index) => `Zeile ${index} über 😀`);

test('a BOM, CRLF, a missing final newline and gzip change nothing', async () => {
  for (const text of ['a\n\nü\n', '\ufeffa\n\nü\n', 'a\r\n\r\nü\r\n', 'a\r\r\n\nü\r', 'a\n\nü']) {
    assert.deepEqual(await readLines(file(text)), ['a', '', 'ü']);
    assert.deepEqual(await readLines(file(gzipSync(text))), ['a', '', 'ü']);
  }
  for (const empty of ['', '\ufeff', gzipSync('')]) assert.deepEqual(await readLines(file(empty)), []);
});

test('only LF ends a line, and an inner CR is a space', async () => {
  const line = 'a\vb\fc\x1cd\x85e\u2028f\u2029g';
  assert.deepEqual(await readLines(file([line, 'h\ri'])), [line, 'h i']);
});

test('lines and characters survive the edges of chunks', async () => {
  const lines = [...many, 'é'.repeat(400_000), 'end'];
  assert.deepEqual(await readLines(file(lines)), lines);
  assert.deepEqual(await readLines(file(gzipSync(lines.join('\r\n')))), lines);
});

test('text that is not UTF-8 is refused with its file, line and the setting', async () => {
  const path = file(Buffer.concat([Buffer.from(`${many.join('\n')}\n`), Buffer.from('caf\xe9\n', 'latin1')]), 'old');
  await assert.rejects(
    readLines(path, { encoding: 'utf-8' }),
    /old:60001: this is not UTF-8.*`encoding: windows-1252`/,
  );
  for (const text of ['\ufeffone\ntwo\n', 'one\ntwo\n']) {
    await assert.rejects(readLines(file(Buffer.from(text, 'utf16le'))), /text:1: .*`encoding: utf-16le`/);
  }
});

test('a named encoding is decoded', async () => {
  const windows = file(Buffer.from('\x93caf\xe9\x94 \x80\r\n', 'latin1'));
  assert.deepEqual(await readLines(windows, { encoding: 'windows-1252' }), ['“café” €']);
  const wide = file(Buffer.from(`\ufeff${many.join('\r\n')}`, 'utf16le'));
  assert.deepEqual(await readLines(wide, { encoding: 'UTF-16' }), many);
  await assert.rejects(readLines(file('a\0\n\0b'), { encoding: 'utf-16le' }), /text:2: this is not utf-16le/);
  await assert.rejects(readLines(windows, { encoding: 'ansi' }), /`encoding` is "ansi"/);
});

test('a UTF-8 file is not garbled by a setting that was meant for another file', async () => {
  await assert.rejects(readLines(file(many), { encoding: 'latin1' }), /text: this is UTF-8, but `encoding` says/);
  assert.deepEqual(await readLines(file(['plain']), { encoding: 'latin1' }), ['plain']);
});

test('a file that cannot be read is named with the cause', async () => {
  await assert.rejects(readLines(join(scratch(), 'gone')), /gone: no such file/);
  await assert.rejects(readLines(scratch()), /this is a folder/);
  await assert.rejects(readLines(file(gzipSync(many.join('\n')).subarray(0, 9000))), /cut short/);
  await assert.rejects(readLines(file('one\rtwo\r')), /CR alone/);
  await assert.rejects(readLines(file(`a\n${'b'.repeat(65 * 2 ** 20)}`)), /text:2: .*limit of 64 MB/);
});

test('stray blank lines at the end of aligned files change nothing', async () => {
  for (const left of ['', '\n', ' \n\n']) {
    for (const right of ['', '\n', '\r\n\t\r\n']) {
      const columns = await readAligned([file(`a\n\nb\n${left}`), file(`x\n\ny\n${right}`)]);
      assert.deepEqual(columns.map(String), ['a,,b', 'x,,y']);
    }
  }
});

test('an empty last translation still pairs with its reference', async () => {
  for (const stray of ['', '\n']) {
    assert.deepEqual((await readAligned([file(`a\n\n${stray}`), file('x\ny\n')])).map(String), ['a,', 'x,y']);
  }
  const kept = await readAligned([file('a\n\n\n'), file('x\n\n')], { keepBlankEnd: true });
  assert.deepEqual(kept.map(String), ['a,', 'x,']);
});

test('unequal counts are refused with both files and counts', async () => {
  const paths = [file(many.slice(0, 9), 'short'), file([...many, ''], 'long')];
  await assert.rejects(readAligned(paths), /long has 60000 lines but .*short has 9 lines/);
  await assert.rejects(readAligned([file('a\n\nb\n'), file('a\nb\n')]), /3 lines but .* 2 lines/);
});

test('files whose batches end at different rows stay aligned', async () => {
  const numbers = many.map((_, index) => (index % 20_000 < 15_000 ? '' : String(index)));
  assert.deepEqual(await readAligned([file(many), file(numbers)]), [many, numbers]);
});

test('as many lines are read as were written, whatever they hold', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r', '\t', '\x85', '\u2028', '😀') });
  const path = join(scratch(), 'out');
  await fc.assert(
    fc.asyncProperty(fc.array(line), async (lines) => {
      await writeLines(path, lines);
      assert.deepEqual((await readLines(path)).map(splitWords), lines.map(splitWords));
      assert.ok(!readFileSync(path, 'utf8').includes('\r'));
    }),
    { seed: 1 },
  );
});

test("words are split at Python's whitespace", () => {
  assert.deepEqual(splitWords(' a\xa0b\x1fc\x85d\u3000e\ufefff\u200bg\t'), ['a', 'b', 'c', 'd', 'e\ufefff\u200bg']);
  assert.deepEqual(splitWords(' '), []);
});
