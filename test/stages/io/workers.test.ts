import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mapOnWorkers } from '../../../stages/io/workers.js';
import { multiplyWork } from './multiply.js';

const numbers = Array.from({ length: 200 }, (_, index) => index);

for (const cpus of [1, 3]) {
  test(`results come in the order of their tasks, from ${cpus} threads`, async () => {
    const results = [];
    for await (const result of mapOnWorkers(multiplyWork(2), numbers, cpus)) results.push(result);
    assert.deepEqual(
      results.map(({ product }) => product),
      numbers.map((number) => 2 * number),
    );
    assert.equal(new Set(results.map(({ thread }) => thread)).size, cpus);
  });
}

test("a worker's failure reaches the caller", async () => {
  await assert.rejects(async () => {
    for await (const _ of mapOnWorkers(multiplyWork(2), [-1, ...numbers], 2, 0));
  }, /negative/);
});
