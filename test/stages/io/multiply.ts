/** Work for the tests of worker threads. */
import { threadId } from 'node:worker_threads';

export function prepareMultiplier(factor: number) {
  return (number: number) => {
    if (number < 0) throw new Error('A negative number.');
    return { product: factor * number, thread: threadId };
  };
}

export function multiplyWork(factor: number) {
  return { module: import.meta.url, prepare: prepareMultiplier, setup: factor };
}
