import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { canonicalJson } from '../../runner/digest.js';

/** Objects put keys that are whole numbers first, whatever the order in which they were set. */
const key = fc.constantFrom('', 'a', 'B', 'b', 'é', '2', '10', '"');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 1e-5, 'text'),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3 }),
  ),
}));

function plainly(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(plainly)}]`;
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  const record = value as Record<string, unknown>;
  const names = Object.keys(record).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${plainly(record[name])}`)}}`;
}

test('canonical JSON has its keys in order, whether they came so or not', () => {
  const property = fc.property(value, (each) => assert.equal(canonicalJson(each), plainly(each)));
  fc.assert(property, { numRuns: 2000, seed: 1 });
  assert.equal(canonicalJson({ b: undefined, a: 1 }), canonicalJson({ a: 1, b: undefined }));
});
