import assert from 'node:assert/strict';
import { test } from 'node:test';
import { prove, tally } from './proof/sequence.js';

const sequences = Number(process.env.PROOF_SEQUENCES ?? 12);
const seed = Number(process.env.PROOF_SEED ?? 1);

test('after random edits and kills, a run equals a build from nothing and repeats no finished work', async (t) => {
  await prove(sequences, seed);
  t.diagnostic(JSON.stringify(tally));
  assert.equal(tally.sequences, sequences);
  assert.ok(tally.reused > 0 && tally.executed > 0);
});
