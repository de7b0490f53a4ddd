import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { PRONOUNS } from '../../../stages/eval/pronoun-words.js';
import { WordList } from '../../../stages/eval/word-list.js';
import { planEpoch } from '../../../stages/model/batches.js';
import { markWords } from '../../../stages/model/marker.js';
import { learningRate } from '../../../stages/model/optimizer.js';
import { Sentences } from '../../../stages/model/sentences.js';
import { cutToFit } from '../../../stages/model/text.js';
import { END, PAD, START, Vocabulary } from '../../../stages/model/vocabulary.js';
import { Random } from '../../../stages/random.js';
import { batchOf, pairsOf } from './tiny.js';

test('an epoch has each pair once, phase by phase, in as many batches as any other, none too large', () => {
  const sentence = fc.array(fc.constant(7), { minLength: 1, maxLength: 12 });
  const corpus = fc.array(fc.tuple(sentence, sentence), { minLength: 2, maxLength: 80 });
  const property = fc.property(corpus, fc.integer({ min: 5, max: 60 }), (sentences, tokens) => {
    const rows = [...sentences.keys()];
    const half = rows.length >> 1;
    const pairs = { ...pairsOf(sentences), phases: [rows.slice(0, half), rows.slice(half)] };
    const batches = planEpoch(pairs, tokens, new Random(1));
    const order = batches.flat();
    assert.deepEqual(
      [order.slice(0, half), order.slice(half)].map((part) => part.sort((a, b) => a - b)),
      pairs.phases,
    );
    assert.equal(planEpoch(pairs, tokens, new Random(2)).length, batches.length);
    for (const batch of batches) {
      const longest = Math.max(...batch.flatMap((row) => sentences[row].map(({ length }) => length)));
      assert.ok(batch.length === 1 || batch.length * longest <= tokens);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("the decoder's input is the reference, one place later", () => {
  const { previous, reference } = batchOf([
    [
      [9, END],
      [5, 6, END],
    ],
    [
      [9, END],
      [7, END],
    ],
  ]);
  assert.deepEqual([...reference.data], [5, 6, END, 7, END, PAD]);
  assert.deepEqual([...previous.data], [START, 5, 6, START, 7, PAD]);
});

test('whole words are targeted, with all their pieces, and never the end of another word', () => {
  const vocabulary = new Vocabulary();
  const marked = (text, words) => {
    const ids = Int32Array.from([...text.split(' ').map((piece) => vocabulary.add(piece)), END]);
    const marks = new Float32Array(ids.length);
    markWords(new WordList(words), vocabulary)(ids, marks);
    return marks.join('');
  };
  assert.equal(marked("It 's a bene@@ f@@ it for them@@ selves , it@@ em", PRONOUNS), '100000011' + '0000');
  assert.equal(marked('the h@@ ard disk is h@@ ard', ['hard disk']), '01110000');
  assert.equal(marked('is it a hard disk', ['hard disk', 'it']), '010110');
});

test('text that spells a special token is ordinary text', () => {
  assert.ok(new Vocabulary().add('</s>') > END);
});

test('a long sentence is cut into parts that fit and lose nothing, after a sentence if possible', () => {
  const pieces = fc.array(fc.constantFrom('a', 'b@@', '.'), { maxLength: 40 });
  const property = fc.property(pieces, fc.integer({ min: 2, max: 9 }), (all, most) => {
    const parts = cutToFit(all, most);
    assert.deepEqual(parts.flat(), all);
    assert.ok(parts.every(({ length }) => length >= 1 && length <= most));
  });
  fc.assert(property, { seed: 1 });
  assert.deepEqual(
    cutToFit('a . b c@@ d e@@ f'.split(' '), 4).map((part) => part.join(' ')),
    ['a .', 'b c@@ d', 'e@@ f'],
  );
});

test('the learning rate rises through the warm-up, then falls as asked', () => {
  const rates = (decay, warmup, steps) =>
    steps.map((step) => learningRate({ learning_rate: 1, warmup, decay }, step, 20));
  assert.deepEqual(rates('inverse-sqrt', 4, [1, 4, 16]), [0.25, 1, 0.5]);
  assert.deepEqual(rates('linear', 4, [5, 13, 20]), [1, 0.5, 1 / 16]);
  assert.deepEqual(rates('none', 0, [1, 20]), [1, 1]);
  assert.deepEqual(rates('none', 1000, [3, 6]), [0.5, 1]);
});

test('sentences come back as they were added, whatever the size of their ids', () => {
  const id = fc.oneof({ arbitrary: fc.nat(0xffff), weight: 200 }, { arbitrary: fc.nat(2 ** 20), weight: 1 });
  const property = fc.property(fc.array(fc.array(id, { size: 'medium' }), { size: 'medium' }), (rows) => {
    const sentences = new Sentences();
    for (const ids of rows) sentences.add(ids);
    assert.deepEqual(
      rows.map((_, row) => Array.from(sentences.at(row))),
      rows,
    );
  });
  fc.assert(property, { seed: 1 });
});
