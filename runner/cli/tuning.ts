import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 starts to optimize a function after a few hundred calls, which costs a rerun of 1,000 jobs a sixth of its time
 * and repays nothing. Later versions wait longer by themselves. Node's own modules load more slowly after this.
 */
export function optimizeLater(): void {
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=2000000');
}
