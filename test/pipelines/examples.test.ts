/** Runs the manual's worked examples. manual.test.ts checks all the others without running them. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { stringify } from 'csv-stringify/sync';
import { execa } from 'execa';
import { MAIN, Rig } from '../runner/rig.js';
import { runStage } from '../stages/harness.js';
import { examplesIn } from './pages.js';

test('the first experiment runs as its page tells, at a smaller size', async () => {
  const { outputs } = await runStage('corpus/generate', {}, { pairs: 300, test_pairs: 2 });
  const [source, target] = ['source', 'target'].map((side) =>
    readFileSync(`${outputs.train}/${side}`, 'utf8').trimEnd().split('\n'),
  );
  const rig = new Rig('');
  let printed = '';
  let hasPipeline = false;
  for (const { language, text } of examplesIn('docs/first-experiment.md')) {
    if (language === 'csv') rig.write('corpus.csv', text + stringify(source.map((line, row) => [line, target[row]])));
    else if (language === 'yaml' && hasPipeline)
      rig.write('study.yaml', rig.read('study.yaml') + text.replace('stages:\n', ''));
    else if (language === 'yaml') {
      hasPipeline = true;
      rig.write('study.yaml', text);
      rig.edit('[1, 2, 3]', '[1]', 'study.yaml');
      rig.edit('dev: 1000, test: 1000', 'dev: 5, test: 5', 'study.yaml');
      rig.edit('epochs: 10', 'epochs: 1\n      layers: 1\n      width: 16', 'study.yaml');
    } else {
      const script = `graftline() { "$0" "$MAIN" "$@"; }\n${text}`;
      const options = { cwd: rig.folder, env: { ...rig.env, MAIN } };
      const { stdout, stderr } = await execa('bash', ['-euc', script, process.execPath], options);
      printed += stdout + stderr;
    }
  }
  assert.match(printed, /Ja, gern\.\n.*Yes, please\./s);
  assert.match(printed, /score\.bleu.*score\.chrf.*length\.words\n2000 .*\n8000 /);
  assert.match(printed, /warning: train\[merges=8000,seed=1]: Learnt \d+ of 8000 merges/);
  assert.equal(rig.read('new/text').split('\n').length, 2);
  await rig.expect(0, 'verify', 'study.tar.gz');
});

test('the stage that the manual has its reader write keeps the long lines', async () => {
  const [module, pipeline] = examplesIn('docs/writing-a-stage.md');
  const long = 'one two three four five six seven\n';
  const rig = new Rig(pipeline.text, { 'long-lines.ts': module.text, 'train.en': `short\n${long}` });
  assert.equal((await rig.run()).text('long', 'text'), long);
});
