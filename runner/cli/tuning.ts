import { setFlagsFromString } from 'node:v8';

/**
 * Node 20's defaults suit a server. It optimizes a function after a few hundred calls, which costs a rerun of 1,000 jobs a
 * sixth of its time and repays nothing; and it grows the heap for young objects, whose fresh pages cost more than they
 * save. Node's own modules load more slowly after this.
 */
export function tuneForShortRun(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  setFlagsFromString('--interrupt-budget=2000000');
  setFlagsFromString('--semi-space-growth-factor=1');
}
