/** Our BERT beside that of the transformers library. With GRAFTLINE_DATA, ids are also compared on all of m-absa. */
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { mock, test } from 'node:test';
import { execa } from 'execa';
import { Bert } from '../../stages/classifier/bert.js';
import { readClassifier } from '../../stages/classifier/folder.js';
import { logitsOf } from '../../stages/classifier/predictor.js';
import { input } from '../../stages/engine/graph.js';
import { readLines } from '../../stages/io/lines.js';
import { Parameters } from '../../stages/model/parameters.js';
import { padded } from '../../stages/model/sentences.js';
import { PYTORCH, script } from '../peers/toolkits.js';
import { labelledCorpus } from '../stages/classifier/small.js';
import { floats, ints, native } from '../stages/engine/engines.js';
import { file, runStage, scratch } from '../stages/harness.js';
import { dataLines, PYTHON_ENVIRONMENT } from './peers.js';

mock.method(console, 'log', () => {});

const ENGLISH = [
  'The soup was cold, and nobody apologised.',
  "I'd unhesitatingly recommend this café's crème brûlée!!",
  'It arrived on 3 May.',
  'Great battery',
];
const HINDI = ['खाना बहुत स्वादिष्ट था।', 'फ़ोन की बैटरी दो दिन में ही ख़राब हो गई, पैसे बर्बाद!', 'पार्सल ३ मई को आया।'];
const AWKWARD = [
  '',
  ' \t ',
  'ΟΔΟΣ İstanbul STRAßE ǅ ﬁne Ⅷ ½',
  'a\u0000b\u0007c\u000bd\u0085e\u00a0f\u00adg\u200bh\u200di\u2028j\u3000k\ufeffl\ufffdm\ue000n',
  '我喜欢这个𠀀手机。すごいですね 한국어 สวัสดี',
  'so good 😀👍🏽 <3 $5+tax=^_^ `a|b` ~x~ €9 “quoted” — em…dash ##ing',
  'cafe\u0301 क\u093c क्\u200dष ॐ ॥',
  'a [SEP] or [MASK] in text is text [PAD]',
  `${'a'.repeat(100)} ${'b'.repeat(101)}`,
  'long '.repeat(600),
];
const real = (language) =>
  process.env.GRAFTLINE_DATA ? ['train', 'dev', 'test'].flatMap((set) => dataLines(`m-absa/${set}.${language}`)) : [];
const texts = [...ENGLISH, ...HINDI, ...AWKWARD, ...['en', 'hi', 'fr'].flatMap(real)];

const english = { name: 'google-bert/bert-base-uncased', revision: '86b5e0934494bd15c9632b12f734a8a67f723594' };
const multilingual = {
  name: 'google-bert/bert-base-multilingual-cased',
  revision: '3f076fdb1ab68d5b2880cb87a0886f315b8146f8',
};
const models = [
  { ...english, texts, sentences: [...ENGLISH, ...real('en').slice(0, 12)] },
  { ...multilingual, texts, sentences: [...HINDI, ...real('hi').slice(0, 12)] },
];
const labels = ['Negative', 'Positive', 'Neutral', 'Positive'];
const small = { ...english, folder: scratch(), sentences: ENGLISH, labels, rate: 0.01, steps: 6 };

const [program, ...args] = await script('bert.py', PYTORCH);
const options = { input: JSON.stringify({ models, small }), env: PYTHON_ENVIRONMENT, maxBuffer: 2 ** 29 };
const expected = JSON.parse((await execa(program, args, options)).stdout);

function assertClose(t, what, ours, theirs, tolerance) {
  assert.equal(ours.length, theirs.length);
  const gap = theirs.reduce((most, value, i) => Math.max(most, Math.abs(value - ours[i])), 0);
  t.diagnostic(`${what}: greatest gap ${gap.toExponential(1)}`);
  assert.ok(gap < tolerance, `${what} differ by ${gap}`);
}

for (const [index, { name, revision, sentences }] of models.entries()) {
  test(`${name}: token ids, and the logits of gaps and of labels, are those of transformers`, async (t) => {
    const { ids, head, fills, logits } = expected.models[index];
    const { folder, outputs } = await runStage('classifier/import', {}, { name, revision });
    const { shape, text, weights } = await readClassifier(outputs.classifier);
    rmSync(folder, { recursive: true });
    for (const [row, line] of texts.entries()) assert.deepEqual(text.encode(line, 512).ids, ids[row], line);

    weights['labels.weight'] = floats([3, shape.width], head.weight);
    weights['labels.bias'] = floats([3], head.bias);
    const parameters = new Parameters({ weights }, 'float32');
    const bert = new Bert(shape, parameters.pass());
    const inputs = { ids: input('int32', 2), gaps: input('int32', 1) };
    const heads = { fills: logitsOf(bert.fill(inputs.ids, inputs.gaps)), logits: logitsOf(bert.label(inputs.ids)) };
    const traced = { inputs, outputs: heads };
    const session = native.load([traced, ...parameters.transfer.programs]);
    parameters.transfer.write(session, weights);
    const batch = padded(sentences.map((line) => text.encode(line, 512).ids));
    const gaps = ints(
      [sentences.length],
      sentences.map((_, row) => row * batch.shape[1] + 2),
    );
    const found = session.run(traced, { ids: batch, gaps });
    session.close();
    assertClose(t, 'logits of gaps', found.fills.data, fills, 1e-3);
    assertClose(t, 'logits of labels', found.logits.data, logits, 1e-4);
  });
}

test('a classifier that transformers saved is imported, fine-tuned and run with the results that it gives', async (t) => {
  const imported = await runStage('classifier/import', { folder: small.folder });
  assert.deepEqual(imported.metrics.labels, ['negative', 'neutral', 'positive']);
  const corpus = labelledCorpus(ENGLISH.map((sentence, row) => [sentence, labels[row]]));
  const settings = { epochs: small.steps, learning_rate: small.rate, warmup: 0, decay: 'none', dropout: 0 };
  const precision = { precision: 'float32' };
  const tuned = await runStage('classifier/fine-tune', { ...imported.outputs, corpus }, { ...settings, ...precision });
  assertClose(
    t,
    'losses',
    tuned.metrics.curve.map(({ loss }) => loss),
    expected.small.losses,
    1e-4,
  );
  const { outputs } = await runStage('classifier/predict', { ...tuned.outputs, text: file(ENGLISH) }, precision);
  const rows = (await readLines(outputs.probabilities)).slice(1);
  assertClose(t, 'probabilities', rows.join().split(',').map(Number), expected.small.probabilities, 1e-4);
});
