import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseLinks } from '../../../stages/align/links.js';

function outcomeOf(line: string) {
  try {
    return parseLinks(line, 'links:1');
  } catch (error) {
    return error.message;
  }
}

test('links are read, or refused, alike in the plain form and with a tab before them', () => {
  assert.deepEqual(outcomeOf('0-12 3p4'), [
    { source: 0, target: 12, possible: false },
    { source: 3, target: 4, possible: true },
  ]);
  const line = fc.string({ unit: fc.constantFrom('0-1 ', '12-3', '9', '0', '999', '-', ' ', 'p', ':', '/') });
  fc.assert(
    fc.property(line, (text) => assert.deepEqual(outcomeOf(text), outcomeOf(`\t${text}`))),
    { seed: 1, numRuns: 3000 },
  );
});
