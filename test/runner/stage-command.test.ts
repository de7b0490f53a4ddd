import assert from 'node:assert/strict';
import { readdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { readStageCall } from '../../runner/cli/stage-arguments.js';
import { defineStage, type StageDefinition } from '../../runner/stage.js';
import { builtInStages } from '../../stages/index.js';
import { Rig } from './rig.js';

const example: StageDefinition = defineStage({
  name: 'an/example',
  version: 1,
  description: '',
  inputs: { text: { description: '', kind: 'file', list: true, optional: true } },
  settings: {
    metrics: { description: '', type: 'array', items: { enum: ['bleu', 'chrf'] }, default: ['bleu'] },
    max_length: { description: '', type: 'number', exclusiveMinimum: -5 },
    patterns: { description: '', type: 'array', items: { type: 'string' } },
    language: { description: '', type: 'string' },
    lowercase: { description: '', type: 'boolean' },
  },
  outputs: {},
  run: async () => undefined,
});

const settingsOf = async (...words: string[]) => (await readStageCall(example, words)).settings;

test('lists, switches and numbers are read as people type them', async () => {
  for (const words of [['bleu,chrf'], ['bleu', 'chrf'], ['[bleu, chrf]'], ['bleu', '--metrics', 'chrf']]) {
    assert.deepEqual((await settingsOf('--metrics', ...words)).metrics, ['bleu', 'chrf']);
  }
  assert.deepEqual(await settingsOf('--metrics=chrf', '--max-length', '-1e-2', '--lowercase', '--language', '007'), {
    metrics: ['chrf'],
    max_length: -0.01,
    language: '007',
    lowercase: true,
  });
  for (const pattern of ['\\d{1,3}', '[0-9]+', 'a[.,]b'])
    assert.deepEqual((await settingsOf('--patterns', pattern)).patterns, [pattern]);
  assert.equal((await settingsOf('--no-lowercase')).lowercase, false);
  const rig = new Rig('', { a: '', b: '' });
  const paths = [rig.path('a'), rig.path('b')];
  for (const words of [paths, [paths.join()], [paths[0], '--text', paths[1]]]) {
    assert.deepEqual((await readStageCall(example, ['--text', ...words])).inputs.text, paths);
  }
});

test('mistakes in the options are all named', async () => {
  await assert.rejects(
    settingsOf('--metrics', 'blue', '--max_length', '-9', '--langauge', 'de', '--text', 'gone.txt'),
    ({ message }: Error) =>
      [/did you mean "bleu"/, /must be > -5/, /did you mean "language"/, /gone\.txt does not exist/].every((part) =>
        part.test(message),
      ),
  );
});

test('stage lists, describes and documents every built-in stage', async () => {
  const rig = new Rig('');
  const [list, reference] = [
    (await rig.expect(0, 'stage')).stdout,
    (await rig.expect(0, 'stage', '--markdown')).stdout,
  ];
  for (const { name } of builtInStages) assert.ok(list.includes(name) && reference.includes(`## ${name}\n`), name);
  assert.match(
    (await rig.expect(0, 'stage', 'select/best', '--help')).stdout,
    /--prefer \(auto\|highest\|lowest; default: auto\)/,
  );
});

test('a stage writes whole outputs, prints its metrics, and replaces nothing that is not its own', async () => {
  const rig = new Rig('', { de: 'eins\nzwei\n', en: 'one\ntwo\n', short: 'one\n', 'mine/corpus/notes': 'keep' });
  const load = (target: string, ...rest: string[]) => [
    'stage',
    'corpus/load',
    '--source',
    'de',
    '--target',
    target,
    ...rest,
  ];
  assert.match((await rig.expect(0, ...load('en', '-o', 'out'))).stdout, /pairs +2/);
  assert.equal(JSON.parse((await rig.expect(0, ...load('en', '-o', 'out', '--json'))).stdout).metrics.pairs, 2);
  assert.match((await rig.expect(1, ...load('short', '-o', 'out'))).stderr, /^error: .*\bshort\b[^\n]*$/);
  assert.deepEqual(
    [rig.read('out/corpus/target'), readdirSync(rig.path('out'))],
    ['one\ntwo\n', ['.graftline-outputs', 'corpus']],
  );
  assert.match((await rig.expect(2, ...load('en', '-o', 'mine'))).stderr, /would replace the folder mine\/corpus/);
  assert.match((await rig.expect(2, ...load('en'))).stderr, /add -o DIR/);
});

test('an output replaces no input that a link leads to, and no file of an input folder', async () => {
  const rig = new Rig('', {
    'out/text': 'Hello!\n',
    'c/source': 'a\n',
    'c/target': 'b\n',
    'c/scores': '1\n',
    'm/x': '',
  });
  symlinkSync('out', rig.path('link'));
  for (const words of [
    ['text/tokenize', '--text', 'link/text', '--language', 'en', '-o', 'out'],
    ['model/score', '--model', 'm', '--corpus', 'c', '-o', 'c'],
  ])
    assert.match((await rig.expect(2, 'stage', ...words)).stderr, /would replace an input/);
});
