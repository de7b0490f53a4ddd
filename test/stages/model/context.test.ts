import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import fc from 'fast-check';
import { readCorpus } from '../../../stages/corpus/folder.js';
import { readLines } from '../../../stages/io/lines.js';
import { sourceIds } from '../../../stages/model/context.js';
import { END, START } from '../../../stages/model/vocabulary.js';
import { file, runStage } from '../harness.js';

mock.method(console, 'log', () => {});

const plain = (await runStage('corpus/generate', {}, { pairs: 6000, test_pairs: 400 })).outputs;
const withContext = async (corpus) => (await runStage('corpus/context', { corpus })).outputs.corpus;
const [train, tested] = [await withContext(plain.train), await withContext(plain.test)];
const gold = await readCorpus(tested);
const text = join(tested, 'source');

const SETTINGS = { source_language: 'de', layers: 1, width: 64, merges: 1000, batch_tokens: 500, dropout: 0 };
const trained = async (context) => {
  const settings = { ...SETTINGS, context, epochs: 6, learning_rate: 0.005, warmup: 100 };
  return (await runStage('model/train', { corpus: train }, settings)).outputs.model;
};
const [sen2sen, concat] = [await trained(false), await trained(true)];
const translate = async (inputs) => readLines((await runStage('model/translate', inputs, { beam: 1 })).outputs.text);

const PRONOUN = /\b(he|she|it|they|him|her|them)\b/i;
const pronounOf = (line) => line.match(PRONOUN)?.[0].toLowerCase();
/** Every second sentence has a pronoun that only the sentence before explains. */
const rows = [...gold.source.keys()].filter((row) => row % 2 === 1);
const shareRight = (lines) =>
  rows.filter((row) => pronounOf(lines[row]) === pronounOf(gold.target[row])).length / rows.length;

/** The best that any system can do from the sentence alone: the commonest answer for each German pronoun and verb. */
function ceiling() {
  const tallies = new Map<string, Record<string, number>>();
  for (const row of rows) {
    const clue = gold.source[row].match(/\b(er|sie|es|ihn)\b( (ist|sind|war|waren)\b)?/i)?.[0] as string;
    const [tally, answer] = [tallies.get(clue) ?? {}, pronounOf(gold.target[row])];
    tallies.set(clue, { ...tally, [answer]: (tally[answer] ?? 0) + 1 });
  }
  return [...tallies.values()].reduce((sum, tally) => sum + Math.max(...Object.values(tally)), 0) / rows.length;
}

test('concat gets right the pronouns across sentences that sen2sen cannot', async (t) => {
  const documents = join(tested, 'documents');
  const alone = shareRight(await translate({ model: sen2sen, text, documents }));
  const informed = shareRight(await translate({ model: concat, text, documents }));
  t.diagnostic(`sen2sen ${alone}, concat ${informed}, ceiling ${ceiling()}`);
  assert.ok(ceiling() < 0.85 && alone < 0.85, `sen2sen has ${alone}`);
  assert.ok(informed > 0.95, `concat has ${informed}`);
});

test('contrastive accuracy tells the two apart as well', async () => {
  const corpus = (await runStage('data/select', { corpus: tested, lines: file(rows.map((row) => `${row + 1}`)) }))
    .outputs.corpus;
  const swapped = (word) => (row) => {
    const line = gold.target[row];
    const own = pronounOf(line) === word.toLowerCase();
    return own ? '' : line.replace(PRONOUN, (_, __, at) => (at === 0 ? word : word.toLowerCase()));
  };
  const contrastive = ['He', 'She', 'It', 'Him', 'Her'].map((word) => file(rows.map(swapped(word))));
  const accuracy = async (model) =>
    (await runStage('eval/contrastive', { model, corpus, contrastive })).metrics.accuracy;
  assert.ok(Number(await accuracy(sen2sen)) < 90);
  assert.ok(Number(await accuracy(concat)) > 95);
});

test('fine-tuning teaches a model of single sentences to read context', async () => {
  const settings = { context: true, epochs: 4, learning_rate: 0.005, batch_tokens: 500, dropout: 0 };
  const { model } = (await runStage('model/fine-tune', { model: sen2sen, corpus: train }, settings)).outputs;
  assert.ok(shareRight(await translate({ model, text, context: join(tested, 'context') })) > 0.95);
});

test('documents, a context file and shards all give the same translation', async () => {
  const whole = await translate({ model: concat, text, documents: join(tested, 'documents') });
  const inputs = { model: concat, text, context: join(tested, 'context') };
  assert.deepEqual(await translate(inputs), whole);
  const shard = await runStage('model/translate-shard', inputs, { shard: 1, shards: 1, beam: 1 });
  const joined = await runStage('model/join-shards', { shards: [shard.outputs.shard] });
  assert.deepEqual(await readLines(joined.outputs.text), whole);
});

test('a model that reads context never runs without it', async () => {
  await assert.rejects(translate({ model: concat, text }), /Give the input `documents` or `context`/);
  await assert.rejects(translate({ model: concat, text, documents: file(['1']) }), /has 400 lines but .* has 1 line/);
  for (const stage of ['model/fine-tune', 'model/score'])
    await assert.rejects(
      runStage(stage, { model: concat, corpus: plain.test }),
      /has none. Add it with corpus\/context/,
    );
});

test('only a model that reads context needs format 2', () => {
  const formatOf = (model) => JSON.parse(readFileSync(join(model, 'config.json'), 'utf8')).graftline_model;
  assert.deepEqual([sen2sen, concat].map(formatOf), [1, 2]);
});

test('the context gives way to the sentence, from its start', () => {
  const ids = fc.array(fc.integer({ min: END + 1, max: 99 }), { maxLength: 10 });
  fc.assert(
    fc.property(ids, ids, fc.integer({ min: 10, max: 25 }), (sentence, context, most) => {
      const input = sourceIds(sentence, context, most);
      const separator = input.indexOf(START);
      assert.deepEqual(input.slice(separator + 1), [...sentence, END]);
      assert.ok(input.length <= most + 1);
      if (separator >= 0) assert.deepEqual(input.slice(0, separator), context.slice(-separator));
      if (sentence.length + context.length < most) assert.equal(Math.max(separator, 0), context.length);
    }),
    { seed: 1 },
  );
});
