import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Rig } from '../../runner/rig.js';

test('two classifiers are trained, compared in a table, and shown sentence by sentence and as matrices', async () => {
  const rig = new Rig(`
    axes:
      steps: [1, 250]
    stages:
      data: {uses: corpus/generate, with: {pairs: 1000, test_pairs: 100}}
      start:
        uses: classifier/create
        inputs: {text: $data.train/target, exclude: $data.test}
        with: {layers: 1, width: 32}
      trained:
        uses: classifier/fine-tune
        inputs: {classifier: $start.classifier, corpus: $data.train, exclude: $data.test}
        with: {learning_rate: 0.005, epochs: 8, max_steps: $axes.steps}
      predicted:
        uses: classifier/predict
        inputs: {classifier: $trained.classifier, text: $data.test/target}
      score:
        uses: eval/labels
        inputs: {hypothesis: $predicted.labels, reference: $data.test/labels}
  `);
  await rig.run();
  const { stdout: table } = await rig.expect(0, 'table', 'p.yaml', '--against', 'steps=1');
  assert.match(table, /^250 +[\d.]+ +\+[\d.]+\*\*\*$/m);
  const { stdout: diff } = await rig.expect(0, 'diff', 'p.yaml', 'steps=1', 'steps=250');
  assert.match(diff, /source .+\n +reference +(.+)\n +gold label +(\w+)\n +A .+\n +B +\[\{\+\2\+\}\] \1\n/);
  await rig.expect(0, 'report', 'p.yaml', '-o', 'report.html');
  assert.ok(rig.read('report.html').includes('"matrices":[{"stage":"score"'));
});
