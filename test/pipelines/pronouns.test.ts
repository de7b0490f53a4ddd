import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readCorpus } from '../../stages/corpus/folder.js';
import { REPOSITORY, Rig } from '../runner/rig.js';
import { runStage } from '../stages/harness.js';

const shipped = (name: string) => readFileSync(`${REPOSITORY}pipelines/${name}`, 'utf8');
const rig = new Rig('', {
  'p.yaml': shipped('pronouns.yaml'),
  'scripts/pronoun-suite.ts': shipped('scripts/pronoun-suite.ts'),
});

// Generated text stands in for every corpus, in the layout that docs/pronouns.md gives.
const generated = (await runStage('corpus/generate', {}, { pairs: 600, test_pairs: 20 })).outputs;
const [train, tested] = [await readCorpus(generated.train), await readCorpus(generated.test)];
const save = (name: string, lines) => rig.write(`data/${name}.gz`, gzipSync(`${lines.join('\n')}\n`));
function saveCorpus(stem: string, language: string, { source, target, documents }) {
  save(`${stem}.${language}`, source);
  save(`${stem}.en`, target);
  save(`${stem}.docids`, documents);
}
for (const language of ['de', 'fr', 'cs']) {
  const pair = `${language}-en`;
  const small = language === 'cs' ? [] : ['wmt-news-', 'iwslt-', 'diabla-', 'europarl-', 'tatoeba-'];
  for (const prefix of ['', ...small]) saveCorpus(`${prefix}${pair}/train`, language, train);
  const suite = `pronoun-jwalapuram2019/${pair}`;
  for (const folder of [`wmt14/${pair}`, `iwslt-${pair}`, suite]) saveCorpus(`${folder}/test`, language, tested);
  save(`${suite}/test.prev1.${language}`, ['', ...tested.source.slice(0, -1)]);
  save(
    `${suite}/test.line`,
    tested.source.map((_, row) => 100 + row),
  );
  const samples = [3, 1].map((row) => ({
    line: 100 + row,
    reference_sentence: tested.target[row],
    noisy_sentence: tested.target[row].replace(/\b(he|she|it|they|him|her|them)\b/i, 'we'),
  }));
  save(
    `${suite}/samples.jsonl`,
    samples.map((sample) => JSON.stringify(sample)),
  );
}
save('monolingual.en', train.target);

const DATA = ['--set', 'data=data'];

/** Baselines and fine-tuned models that are scored. */
async function systemsOf(...args: string[]): Promise<number> {
  const { jobs } = await rig.status(...DATA, ...args);
  const scored = [...jobs.values()].filter(({ stage }) => stage === 'quality');
  return new Set(scored.map(({ variant }) => JSON.stringify({ ...variant, test: null }))).size;
}

test('each plan has the rows of its table', async () => {
  // Back-translation also has the baseline of the concat system that it shows.
  const rows = { baselines: 2, 'targeted-data': 8, 'max-margin': 10, 'log-likelihood': 10, 'back-translation': 5 };
  for (const [plan, count] of Object.entries({ ...rows, iwslt: 11, french: 10, czech: 10 }))
    assert.equal(await systemsOf('--plan', plan, '--only', 'scale=paper'), count, plan);
});

test('the small scale is the default, and has every system but the Czech ones', async () => {
  const once = ['--only', 'seed=1'];
  assert.equal(await systemsOf(...once), (await systemsOf(...once, '--only', 'scale=paper')) - 10);
});

test('an OPUS-MT model can be the baseline, and nothing is then trained from scratch', async () => {
  const { jobs } = await rig.status(...DATA, '--plan', 'main', '--only', 'start=opus-mt');
  const stages = new Set([...jobs.values()].map(({ stage }) => stage));
  assert.deepEqual(
    ['imported', 'tuned', 'trunk', 'trained'].map((stage) => stages.has(stage)),
    [true, true, false, false],
  );
});

test('the proposed method runs from the corpora to its scores', async () => {
  const only = 'pair=de-en,model=concat,tuning=2d-prn,test=pronouns,seed=1';
  const report = await rig.run(...DATA, '--plan', 'main', '--only', only);
  const jobOf = (name: string) => [...report.jobs.values()].find(({ stage }) => stage === name);
  assert.equal(jobOf('tuned').metrics.pairs, 2 * jobOf('d').metrics.pairs + jobOf('errors').metrics.mined);
  assert.equal(jobOf('contrastive').metrics.examples, 2);
  assert.ok(jobOf('quality').metrics.bleu >= 0 && jobOf('pronouns').metrics.f1 >= 0);

  const suite = await readCorpus(jobOf('suite').outputs.corpus);
  assert.deepEqual(suite.source, [tested.source[3], tested.source[1]]);
  assert.deepEqual(suite.context, [tested.source[2], tested.source[0]]);
  const schedule = await readCorpus(jobOf('schedule').outputs.corpus);
  const before = (row: number) => (train.documents[row] === train.documents[row - 1] ? train.source[row - 1] : '');
  const genuine = new Set(train.source.map((sentence, row) => `${before(row)}|${sentence}`));
  assert.ok(schedule.source.every((sentence, row) => genuine.has(`${schedule.context[row]}|${sentence}`)));
});
