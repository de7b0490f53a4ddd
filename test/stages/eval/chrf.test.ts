import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chrfCounts, chrfScore } from '../../../stages/eval/chrf.js';
import { assertNear } from './near.js';

test('chrF averages over the orders that both sides have, and favours recall', () => {
  const [precision, recall] = [1, (2 / 3 + 1 / 2) / 2];
  assertNear(chrfScore(chrfCounts('ab', ['abc'])), (100 * 5 * precision * recall) / (4 * precision + recall));
});

test('spaces count for nothing, and a character above U+FFFF is one character', () => {
  assert.equal(chrfScore(chrfCounts('a b\xa0c', ['abc'])), 100);
  assert.deepEqual(chrfCounts('😀', ['😁']).slice(0, 6), [1, 1, 0, 0, 0, 0]);
});

test('an order that the reference is too short for does not count against the hypothesis', () => {
  assert.deepEqual(chrfCounts('abc', ['a']).slice(0, 6), [3, 1, 1, 0, 0, 0]);
});

test('each sentence takes its best reference', () => {
  assert.deepEqual(chrfCounts('a cat', ['the dog', 'a cats', 'x']), chrfCounts('a cat', ['a cats']));
});

test('chrF++ parts one mark from each word, the last before the first', () => {
  assert.deepEqual(chrfCounts('(hi) "you', ['(hi ) " you'], { words: true }).slice(-6), [4, 5, 3, 3, 4, 2]);
});

test('empty text scores 0', () => {
  assert.equal(chrfScore(chrfCounts('', ['abc'])), 0);
  assert.equal(chrfScore(chrfCounts('abc', [''])), 0);
});
