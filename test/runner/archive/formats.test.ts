/** What earlier releases wrote must still open. A fixture is never made again: a new format adds one beside it. */
import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { REPOSITORY, type Rig } from '../rig.js';
import { emptyRig, restored } from './packing.js';

const FIXTURES = `${REPOSITORY}test/fixtures`;

/** Both fixtures hold one study: an axis, a gather, a folder, metrics, an accepted result and one with digests alone. */
async function assertWhole(rig: Rig): Promise<void> {
  assert.match((await rig.expect(0, 'verify')).stdout, /Checked 6 results: all are sound/);
  const report = await rig.run();
  assert.equal(report.with('cached').length, 6);
  assert.equal(report.text('summary'), 'lines=1 4\nlines=2 9\n');
  assert.deepEqual(report.job('count[lines=2]').metrics, { words: 9 });
  assert.deepEqual(report.job('summary').accepted?.changes, ['the command changed']);
  assert.deepEqual(report.job('upper').outputs, {});
  assert.equal(rig.read('artifacts/p/pick/lines=1/picked/text'), 'THE CAT SAT DOWN\n');
  assert.match((await rig.expect(0, 'logs', 'p.yaml', 'pick')).stdout, /keeping 2/);
  rig.edit('lines: [1, 2]', 'lines: [1, 2, 3]');
  assert.deepEqual((await rig.run()).ran, ['upper', 'pick[lines=3]', 'count[lines=3]', 'summary']);
}

function storeOfFormat1(): Rig {
  const rig = emptyRig();
  cpSync(`${FIXTURES}/store-format-1`, rig.folder, { recursive: true, verbatimSymlinks: true });
  return rig;
}

test('a store of format 1 opens, with its history', async () => {
  const rig = storeOfFormat1();
  assert.match((await rig.expect(0, 'history')).stdout, /succeeded/);
  await assertWhole(rig);
});

test('the manifests of format 1 rebuild a lost database', async () => {
  const rig = storeOfFormat1();
  rmSync(rig.path('artifacts/.store/cache.db'));
  await assertWhole(rig);
});

// Its report is a bare page, since a real one has a chart library in it.
test('an archive of format 1 verifies, restores and reproduces', async () => {
  const file = `${FIXTURES}/archive-format-1.tar.gz`;
  const rig = await restored(file);
  await rig.expect(0, 'verify', file);
  await assertWhole(rig);
  assert.match((await rig.expect(0, 'reproduce', file)).stdout, /6 jobs: 6 same bytes/);
});
