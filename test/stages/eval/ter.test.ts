import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { EditDistance } from '../../../stages/eval/edit-distance.js';
import { terCounts, terScore } from '../../../stages/eval/ter.js';

const sentence = (maxLength: number) => fc.array(fc.nat(3), { minLength: 1, maxLength, size: 'max' });

function levenshtein(a: number[], b: number[]): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (const word of a) {
    const next = [row[0] + 1];
    for (const [j, other] of b.entries())
      next.push(Math.min(row[j] + Number(word !== other), row[j + 1] + 1, next[j] + 1));
    row = next;
  }
  return row[b.length];
}

test('moving a phrase is one edit, and case is none', () => {
  assert.deepEqual(terCounts('On Monday we left town', ['we left town on monday']), [1, 5]);
  assert.deepEqual(terCounts('on monday we left the city', ['we left town on monday']), [3, 5]);
});

test('a phrase of more than ten words takes two shifts', () => {
  const phrase = (name: string, length: number) => Array.from({ length }, (_, at) => name + at).join(' ');
  const edits = (length: number) => {
    const [a, b] = [phrase('a', length), phrase('b', length)];
    return terCounts(`${a} ${b}`, [`${b} ${a}`])[0];
  };
  assert.deepEqual([edits(10), edits(11)], [1, 2]);
});

test('several references give the fewest edits over their mean length', () => {
  assert.equal(terScore(terCounts('a b c', ['x y z w v u', 'a b']), 2), 25);
});

test('an empty reference scores 100, or 0 for an empty translation', () => {
  assert.equal(terScore(terCounts('a b', ['']), 1), 100);
  assert.equal(terScore(terCounts('', ['']), 1), 0);
  assert.equal(terScore(terCounts('', ['a b']), 1), 100);
});

test('inside the band, the distance is Levenshtein’s, and shifts can only lower it', () => {
  const property = fc.property(sentence(24), sentence(24), (a, b) => {
    assert.equal(new EditDistance(a.length, b).measure(a), levenshtein(a, b));
    const [edits] = terCounts(a.join(' '), [b.join(' ')]);
    assert.ok(edits <= levenshtein(a, b) && edits >= Math.abs(a.length - b.length));
  });
  fc.assert(property, { seed: 1 });
});

test('pricing a change equals measuring again, at any lengths', () => {
  const property = fc.property(sentence(90), sentence(200), sentence(10), fc.nat(), (a, b, patch, offset) => {
    const start = offset % a.length;
    const words = patch.slice(0, a.length - start);
    const table = new EditDistance(a.length, b);
    table.measure(a);
    assert.equal(table.measureWith(start, words), table.measure(a.toSpliced(start, words.length, ...words)));
  });
  fc.assert(property, { seed: 1 });
});
