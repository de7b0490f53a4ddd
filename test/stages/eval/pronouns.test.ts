import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { PRONOUNS } from '../../../stages/eval/pronoun-words.js';
import { WordList } from '../../../stages/eval/word-list.js';
import { assertPinned, file, runStage } from '../harness.js';
import { assertNear } from './near.js';

// he: 3 in the translations, 1 in the references, 1 match. she: 0, 1, 0. it: 1, 2, 1.
const inputs = {
  hypothesis: file(['He said he saw it.', 'He is here.']),
  reference: file(['She said he saw it.', "It's here."]),
};

function found(words: readonly string[], text: string): string[] {
  const list = new WordList(words);
  return list.findIn(text).map((position) => list.words[position]);
}

test('eval/pronouns is pinned', async () => {
  assertPinned(await runStage('eval/pronouns', inputs), 'v1 lines=1 metrics=1 pronouns=1 ac6e94c5f940');
});

test('the default list has 43 different words', () => {
  assert.equal(new Set(PRONOUNS).size, 43);
});

test('the macro average weighs the words that occur alike, with 0 for a ratio of nothing', async () => {
  const { metrics } = await runStage('eval/pronouns', inputs);
  assertNear(metrics.precision, (100 / 3 + 0 + 100) / 3);
  assertNear(metrics.recall, (100 + 0 + 50) / 3);
  assertNear(metrics.f1, (50 + 0 + 200 / 3) / 3);
});

test('the micro average pools the occurrences', async () => {
  const { metrics } = await runStage('eval/pronouns', inputs, { average: 'micro' });
  assert.deepEqual([metrics.precision, metrics.recall, metrics.f1], [50, 50, 50]);
});

test('the table has a row for each word that occurs', async () => {
  const { outputs } = await runStage('eval/pronouns', inputs);
  const rows = readFileSync(outputs.by_word, 'utf8').split('\n').slice(1, -1);
  assert.deepEqual(rows, ['"he",3,1,1,33.3333,100,50', '"she",0,1,0,0,0,0', '"it",1,2,1,100,50,66.6667']);
});

test('a word matches only within its own sentence', async () => {
  const { metrics } = await runStage('eval/pronouns', {
    hypothesis: file(['he', 'she']),
    reference: file(['she', 'he']),
  });
  assert.equal(metrics.f1, 0);
});

test('whole words are found beside any punctuation, tokenized or not', () => {
  assert.deepEqual(found(PRONOUNS, '“It’s a bit,” i.e. HE said—so do I.'), ['it', 'he', 'i']);
  assert.deepEqual(found(PRONOUNS, "it 's theirs , not hers"), ['it', 'hers']);
  assert.deepEqual(found(['वह', 'é'], 'वही वह। e\u0301'), ['वह', 'é']);
});

test('names and phrases can be listed, and the longest wins', () => {
  const words = ['New', 'New  York', "O'Brien", 'york', 'NEW'];
  assert.deepEqual(found(words, 'O’Brien’s new New York-based firm'), ["o'brien", 'new', 'new york']);
});

test('a list in a file replaces the setting, however the file was saved', async () => {
  const { metrics } = await runStage('eval/pronouns', { ...inputs, word_list: file('\ufeff "IT" \r\n\r\n"it"') });
  assert.deepEqual([metrics.precision, metrics.recall], [100, 50]);
});

test('a list that is empty or has columns is refused', async () => {
  const score = (list: string) => runStage('eval/pronouns', { ...inputs, word_list: file(list) });
  await assert.rejects(score('\n'), { name: 'InputError', message: /lists no word/ });
  await assert.rejects(score('he\nsie;she\n'), { name: 'InputError', message: /text:2: .*semicolon/ });
});

test('text with none of the words scores 0, with a warning', async () => {
  const { metrics, warnings } = await runStage('eval/pronouns', inputs, { words: ['zebra'] });
  assert.deepEqual([metrics.precision, metrics.recall, metrics.f1, warnings.length], [0, 0, 0, 1]);
});
