import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { formatLinks } from '../../../stages/align/links.js';
import { type Heuristic, symmetrize } from '../../../stages/align/symmetrize.js';

function merged(forward: number[], reverse: number[], heuristic: Heuristic): string {
  return formatLinks(symmetrize(Int32Array.from(forward), Int32Array.from(reverse), heuristic));
}

test('each heuristic adds what it should to the links that both directions found', () => {
  // Both have 0-0. 0-1 lies beside it, 1-2 beside that; 4-0 has one free word, and 3-5 has two.
  const of = (heuristic: Heuristic) => merged([0, 0, -1, -1, -1, 3], [0, 2, -1, -1, 0], heuristic);
  assert.equal(of('forward'), '0-0 0-1 3-5');
  assert.equal(of('reverse'), '0-0 1-2 4-0');
  assert.equal(of('intersection'), '0-0');
  assert.equal(of('grow-diag'), '0-0 0-1 1-2');
  assert.equal(of('grow-diag-final-and'), '0-0 0-1 1-2 3-5');
  assert.equal(of('grow-diag-final'), '0-0 0-1 1-2 3-5 4-0');
});

test('growing goes on until nothing changes, and the forward links have the first claim', () => {
  assert.equal(merged([0, 1, 2], [-1, -1, 2], 'grow-diag'), '0-0 1-1 2-2');
  assert.equal(merged([-1, -1, 0], [0], 'grow-diag-final-and'), '0-2');
});

test('the heuristics are nested between the intersection and the union', () => {
  const direction = fc.array(fc.integer({ min: -1, max: 6 }), { minLength: 7, maxLength: 7 });
  const property = fc.property(direction, direction, (forward, reverse) => {
    const links = (heuristic: Heuristic) => merged(forward, reverse, heuristic).split(' ').filter(Boolean);
    const within = (inner: Heuristic, outer: Heuristic) => links(inner).every((link) => links(outer).includes(link));
    assert.ok(within('intersection', 'grow-diag'));
    for (const final of ['grow-diag-final', 'grow-diag-final-and'] as const) {
      assert.ok(within('grow-diag', final) && within(final, 'union'));
    }
  });
  fc.assert(property, { seed: 1 });
});
