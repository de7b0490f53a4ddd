import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { bleuCounts, bleuScore, corpusBleu } from '../../../stages/eval/bleu.js';
import { bleuTokenizers } from '../../../stages/eval/bleu-tokenizers.js';
import { NgramMatcher } from '../../../stages/eval/ngram-matcher.js';
import { assertNear } from './near.js';

test('BLEU is the geometric mean of four precisions, times the brevity penalty', () => {
  const expected = 100 * Math.exp(1 - 7 / 6) * ((5 / 6) * (4 / 5) * (3 / 4) * (2 / 3)) ** 0.25;
  assertNear(corpusBleu(['a b c d e x'], [['a b c d e f g']]), expected);
});

test('a corpus sums its counts before it divides', () => {
  const expected = 100 * ((4 / 8) * (3 / 6) * (2 / 4) * (1 / 2)) ** 0.25;
  assertNear(corpusBleu(['a b c d', 'w x y z'], [['a b c d', 'e f g h']]), expected);
});

test('case counts unless it is ignored', () => {
  assert.equal(corpusBleu(['A B C D'], [['a b c d']]), 0);
  assert.equal(corpusBleu(['A B C D'], [['a b c d']], { lowercase: true }), 100);
});

test('several references clip by the most generous, and a tie in length goes to the shorter', () => {
  assert.deepEqual(bleuCounts('a a a b', ['a a x y z', 'a b c']), [4, 3, 3, 2, 0, 0, 4, 3, 2, 1]);
});

test('each smoothing method fills in the orders that have no match', () => {
  const counts = bleuCounts('a b x d', ['a b c d']);
  const mean = (...precisions: number[]) => 100 * precisions.reduce((product, one) => product * one) ** 0.25;
  assertNear(bleuScore(counts), mean(3 / 4, 1 / 3, 0.5 / 2, 0.25 / 1));
  assertNear(bleuScore(counts, { smooth: 'floor' }), mean(3 / 4, 1 / 3, 0.1 / 2, 0.1 / 1));
  assertNear(bleuScore(counts, { smooth: 'add-k', smoothValue: 2 }), mean(3 / 4, 3 / 5, 2 / 4, 2 / 3));
  assert.equal(bleuScore(counts, { smooth: 'none' }), 0);
});

test('a sentence of two words can score 100 alone, but not as a corpus', () => {
  const counts = bleuCounts('good morning', ['good morning']);
  assert.equal(bleuScore(counts, {}, true), 100);
  assert.equal(bleuScore(counts), 0);
});

test('empty text scores 0, and unequal lengths are refused rather than cut', () => {
  assert.equal(corpusBleu([''], [['a b']]), 0);
  assert.equal(corpusBleu([], [[]]), 0);
  assert.throws(() => corpusBleu(['a', 'b'], [['a']]), RangeError);
});

test('the tokenizers cut where their standards do', () => {
  const cut = (name: keyof typeof bleuTokenizers, line: string) => bleuTokenizers[name](line).join(' ');
  assert.equal(cut('13a', "It's $1,000.50 (3-4 x-rays), &amp;lt; 2."), "It's $ 1,000.50 ( 3 - 4 x-rays ) , < 2 .");
  assert.equal(cut('13a', 'है। a\x1cb\ufeffc'), 'है। a b\ufeffc');
  assert.equal(cut('intl', "है। It's €1,000. "), "है । It ' s € 1,000.");
  assert.equal(cut('char', 'a 😀b'), 'a 😀 b');
  assert.equal(cut('zh', '他说“ok”。𠀀𠀁'), '他 说 “ ok ” 。 𠀀𠀁');
});

test('the matcher agrees with counting n-grams as strings', () => {
  const ngrams = (symbols: number[], order: number) =>
    symbols.slice(order - 1).map((_, start) => symbols.slice(start, start + order).join());
  const times = (items: string[], item: string) => items.filter((other) => other === item).length;
  const sentence = fc.array(fc.constantFrom(0, 1, 2, 0x1f600), { maxLength: 40, size: 'max' });
  const matcher = new NgramMatcher(5);
  const property = fc.property(sentence, fc.array(sentence, { maxLength: 3 }), (hypothesis, references) => {
    const expected = [1, 2, 3, 4, 5].map((order) => {
      const own = ngrams(hypothesis, order);
      const allowed = (ngram: string) => Math.max(0, ...references.map((other) => times(ngrams(other, order), ngram)));
      return [...new Set(own)].reduce((sum, ngram) => sum + Math.min(times(own, ngram), allowed(ngram)), 0);
    });
    matcher.setHypothesis(hypothesis);
    assert.deepEqual(matcher.matches(references), expected);
  });
  fc.assert(property, { seed: 1 });
});
