import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { END } from '../../../stages/model/vocabulary.js';
import { Random } from '../../../stages/random.js';
import { loadOwnReward } from '../../../stages/reinforce/own-reward.js';
import { planBatches } from '../../../stages/reinforce/reinforce.js';
import { harmonic } from '../../../stages/reinforce/rewards.js';
import { sentenceBleu } from '../../../stages/reinforce/sentence-bleu.js';
import { file, scratch } from '../harness.js';

test("sentence BLEU has the values of Nguyen et al.'s bandit-nmt", () => {
  const ids = (text) => [...text].map((letter) => (letter === '$' ? END : letter.charCodeAt(0)));
  const expected = { abcd$: 1, abxd$: 0.451801, ab$: 0.460864, xyzw$: 0.273012, xyzw: 0.247369, $: 0.135335 };
  for (const [sample, bleu] of Object.entries(expected)) {
    assert.equal(sentenceBleu(ids(sample), ids('abcd$')).toFixed(6), bleu.toFixed(6), sample);
  }
});

test('equation 6 is twice the harmonic mean that weighs BLEU by 0.8 and the classifier by 0.2', () => {
  const share = fc.double({ min: 1e-6, max: 1, noNaN: true });
  const property = fc.property(share, share, (bleu, classifier) => {
    const mean = 1 / (0.8 / bleu + 0.2 / classifier);
    for (const factor of [1, 2])
      assert.ok(Math.abs(harmonic(bleu, classifier, { beta: 0.5, factor }) - factor * mean) < 1e-12);
  });
  fc.assert(property, { seed: 1 });
  assert.equal(harmonic(0, 0, { beta: 0.5, factor: 2 }), 0);
});

test('batches keep within their phase, so phases of one batch give the same batches in each epoch', () => {
  const sorted = (batches) => batches.map((rows) => rows.toSorted());
  const phases = [[0, 1, 2], [3, 4, 5], [6]];
  for (const epoch of [1, 2]) assert.deepEqual(sorted(planBatches(phases, 3, new Random(epoch))), phases);
  const [one, two] = [1, 2].map((epoch) => planBatches([[0, 1, 2, 3, 4, 5, 6]], 2, new Random(epoch)));
  assert.deepEqual(one.flat().toSorted(), phases.flat());
  assert.notDeepEqual(sorted(one), sorted(two));
});

const samples = ['ab', 'c'].map((translation) => ({ source: '', reference: '', translation, bleu: 0.5 }));
const judged = async (input, entry = 'reward.ts') => (await loadOwnReward(input, entry))(samples);
const module = (code) => file(code, 'mine.ts');

test("a user's reward may be asynchronous, and import from its folder, its packages and Node", async () => {
  const folder = scratch({
    'src/main.ts': `\uFEFFimport { size } from '../size.js';\r\nimport twice from 'twice';\r
      export default async (all: { translation: string }[]) => Float32Array.from(all, (one) => twice(size(one.translation)));`,
    'size.ts': "import { Buffer } from 'node:buffer'; export const size = (text: string) => Buffer.byteLength(text);",
    'node_modules/twice/index.js': "require('node:assert'); module.exports = (x) => 2 * x;",
  });
  assert.deepEqual(await judged(folder, 'src/main.ts'), [4, 2]);
});

test('code that is not in the input, and so not in the key, cannot be imported', async () => {
  const project = scratch({
    'mine/reward.ts': "\nimport { x } from '../mine-too/x.js'; export default (all) => all.map(() => x);",
    'mine/package.ts': "import x from 'above'; export default (all) => all.map(() => x);",
    'mine/sibling.ts': "export { default } from './other.js';",
    'mine/other.ts': 'export default (all) => all.map(() => 1);',
    'mine-too/x.ts': 'export const x = 1;',
    'node_modules/above/index.js': 'module.exports = 1;',
  });
  const link = join(scratch(), 'module.ts');
  symlinkSync(join(project, 'mine/sibling.ts'), link);
  const advice = /A reward can import only what its input holds/;
  await assert.rejects(judged(join(project, 'mine')), /mine\/reward\.ts:2:19: This import is outside the input/);
  await assert.rejects(judged(join(project, 'mine'), 'package.ts'), advice);
  await assert.rejects(judged(join(project, 'mine'), '../mine-too/x.ts'), advice);
  await assert.rejects(judged(join(project, 'mine/sibling.ts')), advice);
  await assert.rejects(judged(link), advice);
  assert.deepEqual(await judged(join(project, 'mine'), 'sibling.ts'), [1, 1]);
});

test("each fault of a user's reward is named", async () => {
  await assert.rejects(
    judged(scratch({ 'other.ts': '' })),
    /has no file reward\.ts\. Name the reward's module in `entry`/,
  );
  await assert.rejects(judged(module('\nexport default (')), /mine\.ts:2:17: Unexpected end of file/);
  await assert.rejects(judged(module('export const reward = () => [];')), /must `export default` a function/);
  await assert.rejects(judged(module('export default () => 1;')), /one number for each of 2 samples, but gave 1\./);
  await assert.rejects(
    judged(module('export default () => [1, NaN];')),
    /gave NaN, and no finite number, for the translation "c"/,
  );
  await assert.rejects(judged(module('export default () => ["1", 1];')), /gave '1', and no finite number/);
  const thrown = judged(module('export default () => {\n  throw new Error("mine");\n};'));
  await assert.rejects(thrown, ({ stack }) => /mine\.ts:2:/.test(stack));
});
