import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { openEngine } from '../../../stages/engine/open.js';
import { scratch } from '../harness.js';

const cache = scratch();
process.env.GRAFTLINE_CACHE = cache;
process.env.CXX = 'no-such-compiler';

function job(gpus = 0) {
  const warnings = [];
  return { cpus: 1, gpus, warnings, progress() {}, provenance() {}, warn: (line) => warnings.push(line) };
}

test('with no compiler, WebAssembly serves, and one line says why and what to do', async () => {
  process.env.GRAFTLINE_ENGINE = '';
  const mine = job();
  const { engine, productType } = await openEngine(mine, 'mixed');
  assert.match(engine.name, /WebAssembly/);
  assert.equal(productType, 'float32');
  assert.equal(mine.warnings.length, 1);
  assert.match(mine.warnings[0], /^[^\n]*no-such-compiler was not found[^\n]*graftline setup[^\n]*$/);
  assert.deepEqual(readdirSync(cache), []);
});

test('GRAFTLINE_ENGINE=native fails rather than fall back', async () => {
  process.env.GRAFTLINE_ENGINE = 'native';
  await assert.rejects(openEngine(job(), 'mixed'), /native engine is not available.*no-such-compiler/);
});

test('a job that asks for a GPU fails rather than crawl', async () => {
  process.env.GRAFTLINE_ENGINE = '';
  process.env.PATH = scratch();
  await assert.rejects(openEngine(job(1), 'mixed'), /asks for a GPU, but nvidia-smi lists no card/);
});
