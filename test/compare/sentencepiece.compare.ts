import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { createEncoder, spell } from '../../stages/text/sentencepiece.js';
import { readSentencePieceModel } from '../../stages/text/sentencepiece-model.js';
import { scratch } from '../stages/harness.js';
import { awkwardLines, repetitiveLines } from '../stages/text/awkward-text.js';
import { dataLines, python, withRealData } from './peers.js';

const PEER = `
import sentencepiece
sentencepiece.SentencePieceTrainer.train(
    sentence_iterator=iter(data['train']), model_prefix=data['prefix'], hard_vocab_limit=False, num_threads=1,
    minloglevel=2, **data['options'])
processor = sentencepiece.SentencePieceProcessor(model_file=data['prefix'] + '.model')
return [[pieces, processor.decode_pieces(pieces)] for pieces in processor.encode(data['lines'], out_type=str)]`;

async function compare(train, lines, options) {
  const prefix = join(scratch(), 'pieces');
  const expected = await python<[string[], string][]>(PEER, { train, lines, options, prefix });
  const encode = createEncoder(await readSentencePieceModel(`${prefix}.model`));
  for (const [i, [pieces, text]] of expected.entries()) {
    assert.deepEqual(encode(lines[i]), pieces, JSON.stringify(lines[i].slice(0, 200)));
    assert.equal(
      spell(pieces).join('').trim(),
      text
        .replaceAll('▁', ' ')
        .replace(/[\r\n]/g, ' ')
        .trim(),
    );
  }
}

const train = [...awkwardLines(1500, 1), ...repetitiveLines(500, 1)];
const lines = [
  ...awkwardLines(1500, 2),
  ...repetitiveLines(500, 2),
  ...['binary', 'grapheme'].flatMap((unit) => fc.sample(fc.string({ unit }), { seed: 1, numRuns: 500 })),
  ...['', '  ', ' ▁a▁ ▁', 'ﬁne ½ Ａ ｶﾞ e\u0301 \u1112\u1161\u11ab ¨ ﷺ', '<s> <unk> a<sep>b ＸＹ', '\0a\0'],
  // Long enough for the sum of scores to start again.
  awkwardLines(4000, 3).join(' '),
];

for (const options of [
  {},
  { model_type: 'bpe' },
  { byte_fallback: true, character_coverage: 0.98, user_defined_symbols: ['<sep>', 'ＸＹ', 'aa'] },
  { model_type: 'bpe', byte_fallback: true, user_defined_symbols: ['<sep>', 'ＸＹ', 'aa'] },
  { normalization_rule_name: 'identity', add_dummy_prefix: false, remove_extra_whitespaces: false },
  { normalization_rule_name: 'nmt_nfkc_cf', split_by_whitespace: false },
]) {
  test(`pieces are SentencePiece's with the options ${JSON.stringify(options)}`, () =>
    compare(train, lines, { vocab_size: 600, ...options }));
}

test("pieces are SentencePiece's on WMT14 and NTREX", withRealData, () => {
  const real = ['wmt14/de-en/test.de', 'wmt14/de-en/test.en', 'ntrex/test.hi', 'ntrex/test.cs'].flatMap((name) =>
    dataLines(name),
  );
  return compare(
    real.filter((_, i) => i % 2),
    real,
    { vocab_size: 8000 },
  );
});
