import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { bindingPath, engineFolder, isInstalled } from '../../../stages/engine/install.js';
import { scratch } from '../harness.js';

process.env.GRAFTLINE_CACHE = scratch();

test('a CUDA build that cannot find cuSOLVER, as version 0.1 left it, counts as not installed', () => {
  for (const device of ['cpu', 'gpu']) {
    mkdirSync(`${engineFolder(device)}/nvidia/cublas/lib`, { recursive: true });
    writeFileSync(bindingPath(device), '');
  }
  assert.equal(isInstalled('cpu'), true);
  assert.equal(isInstalled('gpu'), false);
  writeFileSync(`${engineFolder('gpu')}/nvidia/cublas/lib/libcusolver.so.11`, '');
  assert.equal(isInstalled('gpu'), true);
});
