import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mapOnWorkers, Workers } from '../../../stages/io/workers.js';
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

test('equal shares go one to each thread, again and again', async () => {
  const workers = new Workers(multiplyWork(3), 2);
  try {
    for (const share of [1, 5]) {
      const [mine, other] = await workers.all([share, share + 1]);
      assert.deepEqual([mine.product, other.product, mine.thread], [3 * share, 3 * share + 3, 0]);
      assert.notEqual(other.thread, 0);
    }
  } finally {
    await workers.close();
  }
});

test("a worker's failure reaches the caller", async () => {
  await assert.rejects(async () => {
    for await (const _ of mapOnWorkers(multiplyWork(2), [-1, ...numbers], 2, 0));
  }, /negative/);
});
