import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createSentenceSplitter } from '../../../stages/text/sentence-splitter.js';
import { awkwardLines } from './awkward-text.js';

test('a line is cut between its sentences, and not after abbreviations, initials or ordinals', () => {
  for (const [language, ...sentences] of [
    ['en', 'It is old.', 'Is it?', '"Yes!"', 'Dr. J. Smith of the U.S. Navy said so in 2014.', 'Well... Maybe. or not'],
    ['de', 'Er kam am 3. Mai, z. B. mit Prof. Lang.', '„Warum?“, fragte sie.', '»Darum.«', 'Ende'],
    ['hi', 'यह पुराना है।', 'डॉ. राम आए।'],
    ['zh', '他说：“好。”', '真的吗？', '是。'],
    ['en', ''],
  ]) {
    assert.deepEqual(createSentenceSplitter(language)(sentences.join(language === 'zh' ? '' : ' ')), sentences);
  }
});

test('only spaces are lost', () => {
  const split = createSentenceSplitter('de');
  for (const line of awkwardLines(500, 1))
    assert.equal(split(line).join('').replace(/\s/g, ''), line.replace(/\s/g, ''));
});
