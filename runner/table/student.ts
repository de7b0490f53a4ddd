/** Student's t distribution. */
import { createRequire } from 'node:module';

/** The package hides its own types from `import`. */
interface Cephes {
  /** The incomplete beta integral, which keeps its precision far into the tails. */
  incbet(a: number, b: number, x: number): number;
  /** The t below which lies a share `p`. */
  stdtri(degrees: number, p: number): number;
}

/** Below it, the package's inverse goes astray. */
export const LEAST_P = 1e-6;

let loaded: Cephes | undefined;

/** It compiles WebAssembly, so it is loaded only once there is something to test. */
function cephes(): Cephes {
  loaded ??= createRequire(import.meta.url)('cephes') as Cephes;
  return loaded;
}

export function twoSidedP(t: number, degrees: number): number {
  return cephes().incbet(degrees / 2, 0.5, degrees / (degrees + t * t));
}

/** The inverse of `twoSidedP`, from `LEAST_P` up. */
export function criticalT(p: number, degrees: number): number {
  return -cephes().stdtri(degrees, p / 2);
}
