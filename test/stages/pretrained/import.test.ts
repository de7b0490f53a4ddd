import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { PRONOUNS } from '../../../stages/eval/pronoun-words.js';
import { WordList } from '../../../stages/eval/word-list.js';
import { readLines } from '../../../stages/io/lines.js';
import { networkOf, readModel } from '../../../stages/model/folder.js';
import { Learner } from '../../../stages/model/learner.js';
import { markSpeltWords } from '../../../stages/model/marker.js';
import { search } from '../../../stages/model/search.js';
import { untrained } from '../../../stages/model/trainer.js';
import { END, PAD, START, Vocabulary } from '../../../stages/model/vocabulary.js';
import { Random } from '../../../stages/random.js';
import { Rig } from '../../runner/rig.js';
import { native } from '../engine/engines.js';
import { assertPinned, file, runStage, scratch } from '../harness.js';
import { marianFiles, WIDTH } from './tiny-marian.js';

mock.method(console, 'log', () => {});

const files = await marianFiles();
const take = (given = files, settings = {}) => runStage('model/import', { folder: scratch(given) }, settings);
const imported = await take();
const { model } = imported.outputs;
const translate = async (lines, folder = model) => {
  const result = await runStage(
    'model/translate',
    { model: folder, text: file(lines) },
    { beam: 2, precision: 'float32' },
  );
  return { ...result, lines: await readLines(result.outputs.text) };
};
const corpus = { source: 'Die ist alt.\nIst die alt?\n', target: 'It is old.\nIs it old?\n' };

test('model/import is pinned, and writes format 2', () => {
  assertPinned(imported, 'v1 networks=1 710611a5f307');
  assert.equal(JSON.parse(readFileSync(join(model, 'config.json'), 'utf8')).graftline_model, 2);
  assert.deepEqual(imported.warnings, []);
});

test('a pipeline imports a model, fine-tunes it, and translates with it whole and in shards', async () => {
  const rig = new Rig(
    `
    axes: {shard: [1, 2]}
    stages:
      opus: {uses: model/import, inputs: {folder: marian}}
      data: {uses: corpus/load, inputs: {source: source, target: target}}
      tuned:
        uses: model/fine-tune
        inputs: {model: $opus.model, corpus: $data.corpus}
        with: {loss: max-margin, tokens: pronouns, epochs: 200, learning_rate: 0.01, dropout: 0}
      whole: {uses: model/translate, inputs: {model: $tuned.model, text: source}}
      part: {uses: model/translate-shard, inputs: {model: $tuned.model, text: source}, with: {shard: $axes.shard, shards: 2}}
      joined: {uses: model/join-shards, inputs: {shards: $part.shard@shard=*}}`,
    corpus,
  );
  for (const [name, bytes] of Object.entries(files)) rig.write(`marian/${name}`, Buffer.from(bytes));
  const report = await rig.run();
  assert.equal(report.text('whole', 'text'), corpus.target);
  assert.equal(report.text('joined', 'text'), corpus.target);

  const { weights } = await readModel(report.job('tuned').outputs.model);
  for (const id of [PAD, START]) {
    assert.deepEqual([...weights.embedding.data.subarray(WIDTH * id, WIDTH * (id + 1))], Array(WIDTH).fill(0));
    assert.equal(weights['output.bias'].data[id], -100);
  }
});

test('an imported model scores pairs, and learns to read context', async () => {
  const pairs = scratch({ ...corpus, context: '\nDie ist alt.\n' });
  const tuned = await runStage(
    'model/fine-tune',
    { model, corpus: pairs },
    { context: true, epochs: 30, learning_rate: 0.01 },
  );
  const { text } = await readModel(tuned.outputs.model);
  assert.deepEqual([text.settings.context, text.toPieces('Die ist', 'source')], [true, ['▁Die', '▁ist']]);
  const perplexityOf = async (folder) =>
    (await runStage('model/score', { model: folder, corpus: pairs })).metrics.perplexity;
  assert.ok((await perplexityOf(tuned.outputs.model)) < (await perplexityOf(model)) / 2);
});

test('an imported model is trained by reinforcement, with a critic', async () => {
  const inputs = { model, corpus: scratch(corpus) };
  const { outputs } = await runStage('model/warm-critic', inputs, { reward: 'bleu', start: 'actor' });
  const settings = { method: 'actor-critic', reward: 'bleu', epochs: 2, learning_rate: 0.01 };
  const trained = await runStage('model/reinforce', { ...inputs, ...outputs }, settings);
  const [before, after] = await Promise.all([model, trained.outputs.model].map(readModel));
  assert.notDeepEqual(after.weights.embedding, before.weights.embedding);
  assert.ok(after.weights.embedding.data.subarray(WIDTH * START, WIDTH * (START + 1)).every((value) => value === 0));
});

test('the start token is never drawn, even where Marian would give it nearly all the probability', async () => {
  const eager = await marianFiles(({ weights, config }) =>
    weights.final_logits_bias.data.fill(20, config.pad_token_id),
  );
  const { architecture, weights } = await readModel((await take(eager)).outputs.model);
  const settings = { adam_beta1: 0.9, adam_beta2: 0.98, clip_norm: 1, dropout: 0, accumulate: 1, seed: 1 };
  const engine = { engine: native, productType: 'float32' };
  const learner = new Learner(engine, networkOf(architecture), { labelSmoothing: 0, policy: true }, settings);
  learner.restore(untrained(weights));
  const randoms = Array.from({ length: 100 }, (_, i) => new Random(i));
  const drawn = new Set(
    search(
      learner.sampler(randoms),
      randoms.map(() => [5, END]),
      { beam: 1, length_penalty: 0 },
    ).flat(),
  );
  assert.ok(drawn.size > 20 && !drawn.has(START) && !drawn.has(PAD));
});

test('the sentences of a line are translated one by one, unless split_sentences is off', async () => {
  const lines = ['Die ist alt.', 'Ist die alt?', 'Die ist alt. Ist die alt?', '', ' '];
  const { text } = await readModel(model);
  assert.deepEqual(
    text.toParts(lines[2]).parts,
    lines.slice(0, 2).map((line) => text.toPieces(line, 'source')),
  );
  const {
    lines: [first, second, both, ...empty],
    metrics,
  } = await translate(lines);
  assert.deepEqual(
    [both.replaceAll(' ', ''), empty, metrics.split_lines],
    [(first + second).replaceAll(' ', ''), ['', ''], 0],
  );
  const whole = await readModel((await take(files, { split_sentences: false })).outputs.model);
  assert.deepEqual(whole.text.toParts(lines[2]).parts, [text.toPieces(lines[2], 'source')]);
});

test("a line past the model's positions is translated in parts, and named", async () => {
  const { lines, warnings } = await translate(['alt', 'die benefit '.repeat(30)]);
  assert.equal(lines.length, 2);
  assert.match(warnings[0], /text:2 is over the model's max_length \(31 pieces\)/);
});

test('a language tag is one piece, starts every part, and must be one that the model knows', async () => {
  const many = await marianFiles(undefined, ['>>eng<<', '>>fra<<']);
  assert.match((await take(many)).warnings[0], /writes eng, fra: choose one with language_tag/);
  await assert.rejects(take(many, { language_tag: 'fr' }), /language_tag is fr, but .* knows eng, fra/);
  const { text } = await readModel((await take(many, { language_tag: 'fra' })).outputs.model);
  assert.deepEqual(text.toPieces('alt', 'source'), ['>>fra<<', '▁alt']);
  assert.deepEqual(text.toPieces('>>eng<< alt', 'source'), ['>>eng<<', '▁alt']);
  assert.deepEqual([text.toPieces('alt', 'target'), text.toPieces('', 'source')], [['▁alt'], []]);
  assert.throws(() => text.toPieces('>>fr<< alt', 'source'), /">>fr<< alt" .* eng, fra/);

  const line = `It is. Die ${'benefit '.repeat(20)}`;
  const { parts, isCut } = text.toParts(`>>eng<< ${line}`);
  assert.ok(isCut && parts.every((part) => part[0] === '>>eng<<' && part[1].startsWith('▁') && part.length <= 31));
  assert.equal(text.toText(parts.flatMap((part) => part.slice(1))), line.trim());
});

test('whole words are targeted, whatever marks cling to them, and never a part of another word', () => {
  const vocabulary = new Vocabulary();
  const marked = (text, words = PRONOUNS) => {
    const pieces = text.split(' ');
    const marks = new Float32Array(pieces.length + 1);
    markSpeltWords(new WordList(words), vocabulary)([...pieces.map((piece) => vocabulary.add(piece)), END], marks);
    return [...pieces, 'END'].filter((_, i) => marks[i]).join(' ');
  };
  assert.equal(
    marked('▁" It \' s ▁a ▁bene f it ▁for ▁them selves , ▁it em ▁ I ▁i . e . ▁her .'),
    'It ▁them selves ▁ I ▁her',
  );
  assert.equal(marked('▁the ▁h ard ▁disk ▁is ▁it ▁h ard', ['hard disk', 'it']), '▁h ard ▁disk ▁it');
  assert.equal(marked('▁it <0xC3> <0xA9> ▁ <0xC3> <0xA9> l', ['it', 'él']), '▁ <0xC3> <0xA9> l');
});

test('what our Transformer cannot be is refused, with the reason', async () => {
  const config = (values) => (parts) => Object.assign(parts.config, values);
  const tensor = (name, shape, value) => (parts) => {
    const sizes = shape ?? parts.weights['model.shared.weight'].shape;
    parts.weights[name] = { shape: sizes, data: new Float32Array(sizes.reduce((a, b) => a * b)).fill(value) };
  };
  for (const [change, message] of [
    [
      config({ share_encoder_decoder_embeddings: false }),
      /share_encoder_decoder_embeddings false, but it must be true/,
    ],
    [config({ scale_embedding: undefined }), /scale_embedding false/],
    [config({ normalize_before: true }), /normalize_before true/],
    [config({ activation_function: 'gelu_new' }), /"gelu_new", but it must be one of relu, gelu, swish, silu/],
    [config({ decoder_ffn_dim: 16 }), /decoder_ffn_dim 16, but it must be 12/],
    [config({ d_model: undefined }), /d_model left out/],
    [config({ decoder_layers: 2 }), /decoder.layers.1.self_attn.q_proj.weight is absent/],
    [({ tokenizer }) => Object.assign(tokenizer, { separate_vocabs: true }), /one vocabulary for each language/],
    [
      ({ tokenizer }) => Object.assign(tokenizer, { added_tokens_decoder: { 5: { content: '<sep>' } } }),
      /<sep> was added/,
    ],
    [({ vocab }) => Object.assign(vocab, { new: 999 }), /gives "new" the id 999/],
    [tensor('lm_head.weight', undefined, 1), /lm_head.weight differs from shared.weight/],
    [tensor('model.encoder.embed_positions.weight', [32, WIDTH], 0), /is not sinusoidal/],
    [tensor('model.encoder.layers.0.fc1.bias', [12], Infinity), /fc1.bias holds a number that is not finite/],
  ]) {
    await assert.rejects(take(await marianFiles(change)), message);
  }
  const { 'source.spm': spm, ...others } = files;
  await assert.rejects(take(others), /has no source.spm/);
  await assert.rejects(
    take({ ...files, 'source.spm': spm.subarray(0, 103) }),
    /source.spm cannot be used as a SentencePiece/,
  );
  await assert.rejects(
    take({ ...files, 'model.safetensors': 'version https://git-lfs.github.com/spec/v1\n' }),
    /git lfs pull/,
  );
  await assert.rejects(runStage('model/import', { folder: model }), /a Graftline model already/);
});
