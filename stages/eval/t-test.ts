import { createRequire } from 'node:module';

// The package hides its own types from `import`. stdtr is the distribution function of Student's t.
const cephes: { stdtr(degreesOfFreedom: number, t: number): number } = createRequire(import.meta.url)('cephes');

/**
 * The two-sided p-value of Student's paired t-test. The pairs may be sentences' scores, or two systems' scores seed
 * by seed. It is 1 if no pair differs.
 */
export function pairedTTest(baseline: readonly number[], system: readonly number[]): number {
  const count = baseline.length;
  if (count < 2 || system.length !== count) throw new RangeError('A paired t-test needs two or more complete pairs.');
  const differences = system.map((score, index) => score - baseline[index]);
  const mean = differences.reduce((sum, difference) => sum + difference) / count;
  const variance = differences.reduce((sum, difference) => sum + (difference - mean) ** 2, 0) / (count - 1);
  if (variance === 0) return mean === 0 ? 1 : 0;
  return 2 * cephes.stdtr(count - 1, -Math.abs(mean) / Math.sqrt(variance / count));
}
