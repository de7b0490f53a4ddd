import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readLines } from '../../../stages/io/lines.js';
import { applyBpeStage } from '../../../stages/text/definitions.js';
import { assertPinned, file, runStage } from '../harness.js';
import { awkwardLines } from './awkward-text.js';

const text = file(awkwardLines(300, 1));
const learnt = await runStage('text/learn-bpe', { text }, { merges: 200 });
const { codes } = learnt.outputs;

async function linesOf(...call: Parameters<typeof runStage>): Promise<string[]> {
  return readLines(Object.values((await runStage(...call)).outputs)[0]);
}

test('the outputs of the text stages are pinned', async () => {
  const inLanguages = async (name: string, pin: string) => {
    const results = [];
    for (const language of ['en', 'de', 'fr', 'cs', 'hi']) results.push(await runStage(name, { text }, { language }));
    assertPinned(
      results[0],
      pin,
      results.map(({ outputs }) => readFileSync(outputs.text, 'utf8')),
    );
  };
  await inLanguages('text/tokenize', 'v1 lines=1 tokenizer=1 1995a8ef61be');
  await inLanguages('text/detokenize', 'v1 lines=1 tokenizer=1 2de90be31d1b');
  assertPinned(
    await runStage('text/normalize', { text }, { hindi: true, lowercase: true }),
    'v1 lines=1 normalizer=1 f13a4d172b48',
  );
  assertPinned(learnt, 'v1 bpe=1 lines=1 7b660b88c054');
  const segmented = await runStage('text/apply-bpe', { text, codes });
  assertPinned(segmented, 'v1 bpe=1 lines=1 random=1 3c2b0b7c0565');
  assertPinned(
    await runStage('text/apply-bpe', { text, codes }, { dropout: 0.2 }),
    'v1 bpe=1 lines=1 random=1 ffb86ed70899',
  );
  assertPinned(await runStage('text/undo-bpe', segmented.outputs), 'v1 bpe=1 lines=1 635932a84417');
  assertPinned(await runStage('text/vocabulary', segmented.outputs), 'v1 bpe=1 lines=1 fe9402864729');
});

test('outputs depend neither on the number of cores nor on gzip', async () => {
  const lines = awkwardLines(55_000, 2);
  const [plain, zipped] = [file(lines), file(gzipSync(readFileSync(file(lines))))];
  const calls = [
    ['text/tokenize', {}, { language: 'en' }],
    ['text/apply-bpe', { codes }, {}],
    ['text/apply-bpe', { codes }, { dropout: 0.1 }],
  ] as const;
  for (const [name, inputs, settings] of calls) {
    const alone = await linesOf(name, { text: plain, ...inputs }, settings);
    assert.equal(alone.length, lines.length);
    assert.deepEqual(await linesOf(name, { text: zipped, ...inputs }, settings, { cpus: 3 }), alone);
  }
});

test('dropout varies with the seed and from line to line', async () => {
  const inputs = { text: file(Array(40).fill('Straße über Jones Haus')), codes };
  const [first, second] = await Promise.all(
    [1, 2].map((seed) => linesOf('text/apply-bpe', inputs, { dropout: 0.3, seed })),
  );
  assert.notDeepEqual(first, second);
  assert.ok(new Set(first).size > 10);
});

test('several files are learnt from as one, and stopping early is told', async () => {
  const result = await runStage('text/learn-bpe', { text: [file('ab'), file('ab cd')] }, { merges: 5 });
  assert.deepEqual(await readLines(result.outputs.codes), ['#version: 0.2', 'a b</w>']);
  assert.match(result.warnings[0], /Learnt 1 of 5 merges/);
  await assert.rejects(runStage('text/learn-bpe', { text: file(' \n') }), /there is no text to learn from/);
});

test('a vocabulary is sorted by count, then by first sight, and restricts pieces by its threshold', async () => {
  const counted = { text: file(['c ab b', 'b a@@ a@@ b']) };
  assert.deepEqual(await linesOf('text/vocabulary', counted), ['b 3', 'a@@ 2', 'c 1', 'ab 1']);
  assert.deepEqual(await linesOf('text/vocabulary', counted, { min_frequency: 2 }), ['b 3', 'a@@ 2']);
  assert.deepEqual(await linesOf('text/vocabulary', counted, { size: 1 }), ['b 3']);

  const vocabulary = file('\ufeffb 3\r\na@@\t2\r\n\r\nab 1\r\n');
  const inputs = { text: file(['ab']), codes: file(['#version: 0.2', 'a b</w>']), vocabulary };
  assert.deepEqual(await linesOf('text/apply-bpe', inputs), ['ab']);
  assert.deepEqual(await linesOf('text/apply-bpe', inputs, { vocabulary_threshold: 2 }), ['a@@ b']);
  await assert.rejects(
    runStage('text/apply-bpe', { ...inputs, vocabulary: file(['a 1', 'b']) }),
    /text:2: a vocabulary line/,
  );
  assert.match(applyBpeStage.check({ vocabulary_threshold: 2 }, ['text', 'codes'])[0], /needs the input `vocabulary`/);
});

test("a user's abbreviations replace ours, and a language with no list is told so", async () => {
  const inputs = { text: file(['Sra. Gil, Mr. Pág. 3 Pág. Ya']) };
  const abbreviations = file(['# Títulos', 'Sra.', '', 'Pág #NUMERIC_ONLY#', 'Mr y otros']);
  const tokens = await linesOf('text/tokenize', { ...inputs, abbreviations }, { language: 'es', lowercase: true });
  assert.deepEqual(tokens, ['sra. gil , mr . pág. 3 pág . ya']);
  assert.match((await runStage('text/tokenize', inputs, { language: 'es' })).warnings[0], /English one is used/);
});

test('text in another encoding is refused until the setting names it', async () => {
  const inputs = { text: file(Buffer.from('ok\nGr\xfc\xdfe\xa0 Sie\n', 'latin1')) };
  await assert.rejects(runStage('text/normalize', inputs), /text:2: this is not UTF-8.*`encoding: windows-1252`/);
  assert.deepEqual(await linesOf('text/normalize', inputs, { encoding: 'windows-1252' }), ['ok', 'Grüße Sie']);
});
