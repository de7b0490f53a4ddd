import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { learnPieces } from '../../../stages/classifier/create.js';
import { withGaps } from '../../../stages/classifier/pretrain.js';
import { SPECIAL_PIECES, WordPiece, wordsOf } from '../../../stages/classifier/wordpiece.js';
import { padded } from '../../../stages/model/sentences.js';
import { Random } from '../../../stages/random.js';

const uncased = { lowercase: true, strip_accents: true, split_chinese: true };
const piecesOf = (text, line, most = Infinity) => text.encode(line, most).ids.map((id) => text.pieces[id]);

test('a word is cut into its longest pieces first, or else is unknown as a whole', () => {
  const text = new WordPiece(uncased, [...SPECIAL_PIECES, ...'un una ##b ##ble ##able cafe ! [ ] sep 好'.split(' ')]);
  assert.equal(piecesOf(text, 'Unable  CAFÉ!unabx 好好').join(' '), '[CLS] una ##ble cafe ! [UNK] 好 好 [SEP]');
  assert.equal(piecesOf(text, '[SEP]').join(' '), '[CLS] [ sep ] [SEP]');
  assert.equal(piecesOf(text, 'unable cafe', 3).join(' '), '[CLS] una [SEP]');
});

test('a learnt vocabulary spells every word of its text', () => {
  const settings = { ...uncased, strip_accents: false };
  const line = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string({ unit: fc.constantFrom(...'ab #कि्</w>') }));
  const spells = fc.property(fc.array(line), fc.integer({ min: 1, max: 30 }), (lines, merges) => {
    const words = lines.flatMap((own) => wordsOf(own, settings));
    const text = new WordPiece(settings, learnPieces(new Map(words.map((word) => [word, 2])), merges));
    const pieces = piecesOf(text, lines.join(' ')).slice(1, -1);
    assert.equal(pieces.join(' ').replaceAll(' ##', ''), words.join(' '));
  });
  fc.assert(spells, { seed: 1 });
});

test('15% of pieces are asked for, never an end or padding: 80% masked, 10% replaced and 10% left', () => {
  const sentence = (length) => [1, ...Array.from({ length }, (_, i) => 10 + i), 2];
  const sentences = Array.from({ length: 2000 }, (_, row) => sentence(row % 2 ? 40 : 1));
  const { ids, places, answers } = withGaps(sentences, { share: 0.15, mask: 3, anyPiece: () => 4 }, new Random(1));
  const { data: before } = padded(sentences);
  const asked = new Set(places.data);
  assert.equal(asked.size, 1000 * (6 + 1));
  assert.ok(places.data.every((place, row) => before[place] >= 10 && answers.data[row] === before[place]));
  assert.ok(before.every((id, place) => asked.has(place) || ids.data[place] === id));
  const shareOf = (id) => ids.data.filter((own) => own === id).length / asked.size;
  assert.ok(Math.abs(shareOf(3) - 0.8) < 0.02 && Math.abs(shareOf(4) - 0.1) < 0.015);
});
