import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { REPOSITORY, Rig } from '../runner/rig.js';

const pipeline = (name) => readFileSync(join(REPOSITORY, 'pipelines', name), 'utf8');

test('the demo runs the whole chain, then nothing, then only what a new loss changes', async () => {
  const rig = new Rig(pipeline('demo.yaml'));
  const first = await rig.run();
  assert.equal(first.ran.length, first.jobs.size);
  assert.ok(first.job('errors').metrics.mined > 0);
  assert.equal(first.job('subset').metrics.pairs, first.job('errors').metrics.mined);
  assert.equal(first.job('tuned').metrics.pairs, 2 * 4000 + first.job('subset').metrics.pairs);
  for (const system of ['baseline', 'fine-tuned']) {
    assert.ok(first.job(`quality[system=${system}]`).metrics.bleu > 80);
    assert.ok(first.job(`pronouns[system=${system}]`).metrics.f1 > 40);
  }

  assert.deepEqual((await rig.run()).ran, []);
  const { stdout } = await rig.expect(0, 'run', 'p.yaml');
  assert.match(stdout, /quality\.bleu.*pronouns\.f1\nbaseline +\d.*\nfine-tuned +\d/);

  const { ran } = await rig.run('--set', 'loss=log-likelihood');
  assert.deepEqual(ran.slice(0, 2), ['tuned', 'test-output[system=fine-tuned]']);
  assert.ok(ran.slice(1).every((job) => job.endsWith('[system=fine-tuned]')));
});

test('the Tatoeba pipeline names a missing file, and sides of unequal length', async () => {
  const rig = new Rig(pipeline('tatoeba.yaml'));
  const missing = await rig.expect(2, 'run', 'p.yaml', '--set', 'data=corpora');
  assert.match(missing.stderr, /p\.yaml:\d+:\d+.*corpora\/tatoeba-de-en\/train\.de\.gz/);

  for (const split of ['train', 'dev', 'test']) {
    rig.write(`corpora/tatoeba-de-en/${split}.de.gz`, gzipSync('Ja.\nNein.\n'));
    rig.write(`corpora/tatoeba-de-en/${split}.en.gz`, gzipSync(split === 'train' ? 'Yes.\n' : 'Yes.\nNo.\n'));
  }
  const unequal = await rig.expect(1, 'run', 'p.yaml', '--set', 'data=corpora');
  assert.match(unequal.stderr, /train\.de\.gz has 2 lines but .*train\.en\.gz has 1 line/);
});
