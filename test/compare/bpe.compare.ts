import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { createSegmenter } from '../../stages/text/bpe.js';
import { readCodes } from '../../stages/text/codes.js';
import { file, runStage } from '../stages/harness.js';
import { awkwardLines, repetitiveLines } from '../stages/text/awkward-text.js';
import { dataText, PYTHON_ENVIRONMENT, peerProgram, python, withRealData } from './peers.js';

/** Runs one of subword-nmt's scripts on its standard input, where only LF and CR end a line. */
async function subwordNmt(script: string, input: string, ...args: string[]): Promise<string> {
  const options = { inputFile: input, env: PYTHON_ENVIRONMENT, stripFinalNewline: false };
  return (await execa(await peerProgram('python'), ['-m', `subword_nmt.${script}`, ...args], options)).stdout;
}

async function output(...call: Parameters<typeof runStage>): Promise<string> {
  return readFileSync(Object.values((await runStage(...call)).outputs)[0], 'utf8');
}

for (const seed of [1, 2, 3]) {
  test(`codes for text full of ties and overlaps equal subword-nmt's: seed ${seed}`, async () => {
    const text = file(repetitiveLines(400 * seed ** 2, seed));
    assert.equal(
      await output('text/learn-bpe', { text }, { merges: 3000 }),
      await subwordNmt('learn_bpe', text, '-s', '3000'),
    );
  });
}

test('a minimum frequency and a total of symbols mean what they do in subword-nmt', async () => {
  const text = file(awkwardLines(2000, 3).map((line) => line.replace(/[\s\x85]/g, ' ').replaceAll('\x1f', ' ')));
  const total = await output('text/learn-bpe', { text }, { merges: 500, total_symbols: true });
  assert.equal(total, await subwordNmt('learn_bpe', text, '-s', '500', '--total-symbols'));
  const frequent = await output('text/learn-bpe', { text }, { min_frequency: 9 });
  assert.equal(frequent, await subwordNmt('learn_bpe', text, '--min-frequency', '9'));
});

test('segmenting equals subword-nmt with every option', async (t) => {
  const training = file(repetitiveLines(1500, 4, [...'aaabbcdeé1😀\t\xa0']));
  const codes = file(await subwordNmt('learn_bpe', training, '-s', '800'));
  const pieces = file(await subwordNmt('apply_bpe', file(repetitiveLines(1500, 5)), '-c', codes));
  const vocabulary = file(await subwordNmt('get_vocab', pieces));
  assert.equal(await output('text/vocabulary', { text: pieces }), readFileSync(vocabulary, 'utf8'));

  const text = file([...repetitiveLines(1500, 6, [...'aaabbcdeé1😀\t\xa0']), ...awkwardLines(500, 6)]);
  const oldCodes = file(['a a', 'a </w>', 'b </w>', 'aa b</w>', 'a b', 'a a', 'ab c']);
  const cases = [
    { flags: [] },
    { flags: ['-c', oldCodes], inputs: { codes: oldCodes } },
    { flags: ['--merges', '90', '--separator', '￭'], settings: { merges: 90, separator: '￭' } },
    { flags: ['--vocabulary', vocabulary], inputs: { vocabulary } },
    {
      flags: ['--vocabulary', vocabulary, '--vocabulary-threshold', '12'],
      inputs: { vocabulary },
      settings: { vocabulary_threshold: 12 },
    },
    { flags: ['--glossaries', 'abc', '1+', 'c[de]a'], settings: { glossaries: ['abc', '1+', 'c[de]a'] } },
  ];
  for (const { flags, inputs, settings } of cases) {
    await t.test(flags.filter((flag) => flag.startsWith('-')).join(' ') || 'defaults', async () => {
      const ours = await output('text/apply-bpe', { text, codes, ...inputs }, settings);
      assert.equal(ours, await subwordNmt('apply_bpe', text, '-c', codes, ...flags));
    });
  }
});

test("given Python's random numbers, dropout gives subword-nmt's pieces", async () => {
  const lines = repetitiveLines(600, 7);
  const codes = file(await subwordNmt('learn_bpe', file(lines), '-s', '400'));
  const body = `import random
from subword_nmt.apply_bpe import BPE
random.seed(1)
draws = [random.random() for _ in range(100000)]
random.seed(1)
bpe = BPE(open(data['codes']))
return [draws, [bpe.process_line(line, 0.3) for line in data['lines']]]`;
  const [draws, theirs] = await python<[number[], string[]]>(body, { codes, lines });
  let drawn = 0;
  const segment = createSegmenter(await readCodes(codes), { dropout: { rate: 0.3, draw: () => draws[drawn++] } });
  assert.deepEqual(lines.map(segment), theirs);
});

test('codes learnt on German and English news, and WMT14 cut with them, equal subword-nmt', withRealData, async () => {
  const news = file(dataText('wmt-news-de-en/train.de') + dataText('wmt-news-de-en/train.en'));
  const learnt = await output('text/learn-bpe', { text: news }, { merges: 4000 });
  assert.equal(learnt, await subwordNmt('learn_bpe', news, '-s', '4000'));
  const inputs = { text: file(dataText('wmt14/de-en/test.de')), codes: file(learnt) };
  assert.equal(await output('text/apply-bpe', inputs), await subwordNmt('apply_bpe', inputs.text, '-c', inputs.codes));
});
