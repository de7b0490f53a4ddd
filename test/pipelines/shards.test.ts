import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readLines } from '../../stages/io/lines.js';
import { REPOSITORY, Rig } from '../runner/rig.js';
import { assertPinned, file, runStage } from '../stages/harness.js';
import { syntheticCorpora } from '../stages/model/tiny.js';

process.env.GRAFTLINE_ENGINE = 'wasm';

const model = join(REPOSITORY, 'test/fixtures/model-format-1');
const lines = await readLines(join((await syntheticCorpora(900)).train, 'source'));

test("the manual's shards each do a part, and together give the bytes of one job", async () => {
  const [, example] = /## Shards.*?```yaml\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, 'docs/training.md'), 'utf8'));
  const rig = new Rig(`${example}  whole: {uses: model/translate, inputs: {model: model, text: train.de}}`, {
    'train.de': `${['', lines.slice(0, 200).join(' '), ...lines, ''].join('\n')}\n`,
  });
  rig.env.GRAFTLINE_ENGINE = 'native';
  cpSync(model, rig.path('model'), { recursive: true });
  const report = await rig.run();
  assert.equal(report.text('output', 'text'), report.text('whole', 'text'));
  assert.equal(report.job('output').metrics.lines, lines.length + 3);
  for (const shard of [1, 2, 3, 4]) {
    const own = report.text(`part[shard=${shard}]`, 'shard').match(/^"/gm).length;
    assert.ok(own > 50 && own < lines.length / 2, `shard ${shard} has ${own} lines`);
  }
});

test('shards are pinned, and joining refuses all but the whole set', async () => {
  const text = file(lines.slice(0, 5));
  const shardOf = (shard, settings = {}, inputs = {}) =>
    runStage('model/translate-shard', { model, text, ...inputs }, { shard, shards: 2, ...settings });
  const join = (...shards) => runStage('model/join-shards', { shards: shards.map(({ outputs }) => outputs.shard) });
  const [first, second] = [await shardOf(1), await shardOf(2)];
  assertPinned(first, 'v1 bpe=1 lines=1 networks=1 search=1 tokenizer=1 76b04ea287c0');
  assertPinned(await join(second, first), 'v1 lines=1 14369de7a72a');

  await assert.rejects(join(first), /1 to 2 is needed once, but these are 1\./);
  await assert.rejects(join(first, first), /these are 1, 1\./);
  await assert.rejects(join(first, await shardOf(2, { beam: 2 })), /differ in their model, text or settings/);
  await assert.rejects(join(first, await shardOf(2, {}, { text: file(lines.slice(5, 10)) })), /differ in their/);
  await assert.rejects(runStage('model/join-shards', { shards: [text] }), /text:1: this is not a shard/);
});
