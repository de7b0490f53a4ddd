import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readCorpus } from '../../../stages/corpus/folder.js';
import { ENGLISH_OBJECTS, GERMAN_PRONOUNS, NOUNS } from '../../../stages/synthetic/lexicon.js';
import { assertPinned, runStage } from '../harness.js';

const result = await runStage('corpus/generate', {}, { pairs: 1001, test_pairs: 300 });
const [train, dev, held] = await Promise.all(['train', 'dev', 'test'].map((name) => readCorpus(result.outputs[name])));
const words = (sentence) => sentence.toLowerCase().split(/[ .,]+/);

test('it has the sizes asked for, three sentiments, and documents that say they are synthetic', () => {
  assert.deepEqual(
    [train, dev, held].map(({ source }) => source.length),
    [1001, 300, 300],
  );
  assert.deepEqual([...new Set(train.labels)].sort(), ['negative', 'neutral', 'positive']);
  assert.ok(train.documents.every((id) => id.startsWith('synthetic-')));
});

test('every second sentence has the pronouns that the noun before it calls for', () => {
  for (let row = 1; row < train.source.length; row += 2) {
    const noun = NOUNS.find(({ de }) => words(train.source[row - 1]).includes(de.toLowerCase()));
    assert.equal(train.documents[row], train.documents[row - 1]);
    assert.ok(Object.values(GERMAN_PRONOUNS[noun.agreement]).some((form) => words(train.source[row]).includes(form)));
    assert.ok([noun.pronoun, ENGLISH_OBJECTS[noun.pronoun]].some((form) => words(train.target[row]).includes(form)));
  }
});

test('no sentence is in two splits', () => {
  const splits = [train, dev, held].map(({ source, target }) => [...new Set([...source, ...target])]);
  assert.equal(new Set(splits.flat()).size, splits.flat().length);
});

test('its outputs are pinned', () => assertPinned(result, 'v1 corpus=1 random=1 8b863c4b2681'));
