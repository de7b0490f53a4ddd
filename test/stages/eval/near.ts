import assert from 'node:assert/strict';

export function assertNear(actual: unknown, expected: number, tolerance = 1e-9, context = ''): void {
  const near = typeof actual === 'number' && Math.abs(actual - expected) <= tolerance;
  assert.ok(near, `${actual} is not within ${tolerance} of ${expected}. ${context}`);
}
