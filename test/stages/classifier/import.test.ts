import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readClassifier } from '../../../stages/classifier/folder.js';
import { runStage } from '../harness.js';
import { savedBert } from './saved-bert.js';

async function imported(config = {}, files = {}, settings = {}) {
  const { outputs } = await runStage('classifier/import', { folder: await savedBert(config, files) }, settings);
  return readClassifier(outputs.classifier);
}

test('labels are imported in their order, but only those of a whole model that picks one label', async () => {
  assert.deepEqual((await imported()).labels, ['good', 'bad']);
  assert.deepEqual((await imported({ id2label: undefined })).labels, ['label_0', 'label_1']);
  assert.deepEqual((await imported({ architectures: ['BertForTokenClassification'] })).labels, []);
  assert.deepEqual((await imported({ problem_type: 'multi_label_classification' })).labels, []);
  assert.deepEqual((await imported({}, {}, { layers: 1 })).labels, []);
});

test('`layers` keeps the first ones as they are', async () => {
  const [whole, first] = [await imported(), await imported({}, {}, { layers: 1 })];
  const kept = Object.entries(whole.weights).filter(([name]) => !/^(encoder\.1|labels)\./.test(name));
  assert.deepEqual(first.weights, Object.fromEntries(kept));
});

test("the tokenizer's own settings are followed, in files saved on Windows too", async () => {
  const pieces = readFileSync(join(await savedBert(), 'vocab.txt'), 'utf8');
  const idsOf = async (files) => (await imported({}, files)).text.encode('The lämps', 16).ids;
  assert.deepEqual(await idsOf({ 'vocab.txt': `\ufeff${pieces.replaceAll('\n', '\r\n')}` }), [2, 5, 6, 7, 3]);
  assert.deepEqual(await idsOf({ 'vocab.txt': `${pieces.replace('lamp', 'lamp ')}\n \n` }), [2, 5, 6, 7, 3]);
  assert.deepEqual(await idsOf({ 'tokenizer_config.json': '\ufeff{"do_lower_case": false}' }), [2, 11, 1, 3]);
  assert.deepEqual(await idsOf({ 'tokenizer_config.json': '{"strip_accents": false}' }), [2, 5, 1, 3]);
});

test('a model that we would compute wrongly is refused', async () => {
  for (const [config, files, settings, message] of [
    [{ model_type: 'roberta' }, {}, {}, /config\.json: model_type is "roberta", but must be bert/],
    [{ hidden_act: 'gelu_new' }, {}, {}, /hidden_act is "gelu_new"/],
    [{ position_embedding_type: 'relative_key' }, {}, {}, /position_embedding_type/],
    [{ hidden_size: '4' }, {}, {}, /hidden_size must be a whole number/],
    [{ intermediate_size: 8 }, {}, {}, /layer\.0\.intermediate\.dense\.weight is 6 x 4, which does not fit/],
    [{ num_hidden_layers: 3 }, {}, {}, /lacks the weight encoder\.layer\.2\.attention\.self\.query\.weight/],
    [{ vocab_size: 8 }, {}, {}, /vocab\.txt has 12 pieces, but config\.json has room for 8/],
    [{}, {}, { layers: 3 }, /layers is 3, but .* has 2/],
    [{}, { 'vocab.txt': 'a\nb\n' }, {}, /vocab\.txt lacks the piece \[UNK\]/],
    [{}, { 'tokenizer_config.json': '{"tokenizer_class": "BertJapaneseTokenizer"}' }, {}, /only BertTokenizer/],
    [{}, { 'tokenizer.json': '{"model": {"type": "Unigram"}}' }, {}, /not a WordPiece tokenizer/],
    [{}, { 'added_tokens.json': '{"wifi": 12}' }, {}, /added tokens, such as "wifi"/],
  ]) {
    await assert.rejects(imported(config, files, settings), { name: 'InputError', message });
  }
});
