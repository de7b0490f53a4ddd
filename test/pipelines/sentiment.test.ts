import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { REPOSITORY, Rig } from '../runner/rig.js';

const pipeline = (name) => readFileSync(join(REPOSITORY, 'pipelines', name), 'utf8');
const lines = (path) => readFileSync(path, 'utf8').split('\n').slice(0, -1);
const countOf = (report, stage) => [...report.jobs.values()].filter((job) => job.stage === stage).length;

/** Both layouts of the data. Each training file also has the first test sentence, in other letter case. */
function study() {
  const rig = new Rig(pipeline('sentiment.yaml'));
  const write = (path, rows) => {
    const text = rows.map((row) => `${row}\n`).join('');
    rig.write(`data/${path}`, path.endsWith('.gz') ? gzipSync(text) : text);
  };
  const sentences = (language, split) =>
    [1, 2, 3].map((n) => `${language} ${split} ${n}`).concat(split === 'train' ? `${language} TEST  1` : []);
  for (const split of ['train', 'dev', 'test']) {
    const labels = ['positive', 'negative', 'neutral', 'positive'].slice(0, sentences('en', split).length);
    write(`m-absa/${split}.label.gz`, labels);
    for (const pair of ['fr-en', 'en-hi']) {
      if (split !== 'dev') write(`reviews-${pair}/${split}.label`, labels);
      for (const language of pair.split('-')) {
        for (const path of [`m-absa/${split}.${language}.gz`, `reviews-${pair}/${split}.${language}`])
          write(path, sentences(language, split));
        for (const path of [`tatoeba-${pair}/train.${language}.gz`, `reviews-${pair}/supervised.${language}`]) {
          write(path, [`${language} general`, `${language} Test 2`]);
        }
      }
    }
  }
  return rig;
}

for (const scale of ['small', 'paper']) {
  const options = ['--set', 'data=data', ...(scale === 'small' ? [] : ['--only', 'scale=paper'])];

  test(`${scale}: the plans have every system of the table, with three seeds`, async () => {
    const status = await study().status(...options);
    assert.deepEqual(
      ['actor', 'critic', 'classifier', 'tuned', 'quality', 'sentiment', 'changes'].map((stage) =>
        countOf(status, stage),
      ),
      [2, 2, 2, 27, 29, 29, 6],
    );
    assert.ok([...status.jobs.values()].every(({ variant }) => (variant.scale ?? scale) === scale));
    assert.doesNotMatch(status.stderr, /warning/);
  });
}

test('no model or classifier of the study is given a test sentence to learn from', async () => {
  const report = await study().run('supervised', 'labelled-train', '--set', 'data=data', '--only', 'pair=fr-en');
  const targets = (stage) => lines(join(report.job(`${stage}[pair=fr-en,scale=small]`).outputs.corpus, 'target'));
  const train = ['en train 1', 'en train 2', 'en train 3'];
  assert.deepEqual([targets('supervised'), targets('labelled-train')], [['en general', ...train], train]);
  const { stages } = parse(pipeline('sentiment.yaml'), { merge: true });
  for (const { inputs } of ['new-bert', 'language-model', 'classifier'].map((name) => stages[name])) {
    assert.match(inputs.text ?? inputs.corpus, /^\$(supervised|labelled-train)\./);
    assert.match(String(inputs.exclude), /\$reviews\.corpus@split=test/);
  }
});

// The two lessons have the same baseline, which one store spares a second training.
const rig = new Rig(pipeline('lessons/12-curriculum-of-errors.yaml'));

test('lesson 12 fine-tunes on the mined errors, the easy ones first', async () => {
  const report = await rig.run('--only', 'order=easy-to-hard');
  const { outputs, metrics } = report.job('curriculum[order=easy-to-hard]');
  const scores = lines(join(outputs.corpus, 'scores')).map(Number);
  assert.equal(scores.length, 3 * report.job('errors').metrics.mined);
  const all = lines(join(report.job('difficulty').outputs.corpus, 'scores'))
    .map(Number)
    .sort((a, b) => a - b);
  assert.ok(Math.max(...scores.slice(0, 32)) <= all[Math.round(all.length / 5)]);
  assert.ok(Math.max(...scores.slice(-64)) > all[Math.round(all.length * 0.8)]);
  assert.equal(report.job('tuned[order=easy-to-hard]').metrics.steps, metrics.phases);
});

test("lesson 13's reward bans its word, and an edit of what it imports reruns it", async () => {
  rig.setPipeline(pipeline('lessons/13-own-reward.yaml'));
  cpSync(join(REPOSITORY, 'pipelines/lessons/scripts/plain-style'), rig.path('scripts/plain-style'), {
    recursive: true,
  });
  const report = await rig.run();
  const [before, after] = ['baseline', 'plain'].map((system) => report.job(`style[system=${system}]`).metrics.very);
  assert.ok(after < before / 4, `${before} to ${after}`);
  rig.edit('very', 'really', 'scripts/plain-style/banned.ts');
  assert.deepEqual((await rig.status()).with('stale'), ['tuned']);
});
