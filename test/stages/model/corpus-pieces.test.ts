import assert from 'node:assert/strict';
import { test } from 'node:test';
import { writeCorpus } from '../../../stages/corpus/folder.js';
import { countTokens } from '../../../stages/model/corpus-pieces.js';
import { readPairs } from '../../../stages/model/pairs.js';
import { BpeText, tokenizerFor } from '../../../stages/model/text.js';
import { Vocabulary } from '../../../stages/model/vocabulary.js';
import { learnCodes } from '../../../stages/text/bpe-learner.js';
import { splitAtSpaces } from '../../../stages/text/codes.js';
import { scratch } from '../harness.js';
import { awkwardLines } from '../text/awkward-text.js';

const settings = { source_language: 'fr', target_language: 'en', lowercase: false, max_length: 25, context: true };

test('a corpus gives the same counts and ids on bytes and threads as it does line by line', async () => {
  const [source, target, context] = [1, 2, 3].map((seed) => awkwardLines(20_000, seed));
  const folder = scratch();
  await writeCorpus(folder, { source, target, context });

  const counts = new Map();
  for (const [side, lines] of Object.entries({ source, target })) {
    for (const word of lines.map(tokenizerFor(settings, side)).flatMap(splitAtSpaces))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const counter = await countTokens(folder, settings, 2);
  assert.deepEqual(new Map(counter), counts);
  const codes = learnCodes(counts, { merges: 200 });
  assert.deepEqual(learnCodes(counter, { merges: 200 }, counter.length), codes);

  const read = async (text) => {
    const vocabulary = new Vocabulary();
    const pairs = await readPairs(folder, text, (piece) => vocabulary.add(piece), 2);
    const rows = pairs.phases[0].map((row) => `${pairs.source.at(row)} ${pairs.target.at(row)}`);
    return { pieces: vocabulary.pieces, rows, skipped: pairs.skippedRows };
  };
  let known: Vocabulary | undefined;
  for (let round = 0; round < 2; round++) {
    const text = new BpeText(settings, codes, known);
    const found = await read(text);
    assert.ok(found.rows.length > 1000 && found.skipped.length > 0);
    assert.deepEqual(found, await read({ settings, toPieces: (line, side) => text.toPieces(line, side) }));
    known = new Vocabulary(found.pieces.slice(0, 150));
  }
});
