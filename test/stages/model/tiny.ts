/** Small networks and corpora for tests. */
import { join } from 'node:path';
import { batchOf as toBatch } from '../../../stages/model/batches.js';
import { Rnn } from '../../../stages/model/rnn.js';
import { Sentences } from '../../../stages/model/sentences.js';
import { Transformer } from '../../../stages/model/transformer.js';
import { END } from '../../../stages/model/vocabulary.js';
import type { Random } from '../../../stages/random.js';
import { runStage } from '../harness.js';

export const VOCABULARY = 19;

export const KINDS = ['pre', 'post', 'rnn'] as const;

/** A Transformer with either norm, or the RNN. */
export function tinyNetwork(norm: (typeof KINDS)[number] = 'pre') {
  if (norm === 'rnn') return new Rnn({ vocabulary: VOCABULARY, embedding: 6, width: 8 });
  return new Transformer({ vocabulary: VOCABULARY, layers: 2, width: 12, heads: 3, feed_forward: 20, norm });
}

export function randomSentence(random: Random): number[] {
  return [...Array.from({ length: 1 + random.below(6) }, () => END + 1 + random.below(VOCABULARY - END - 1)), END];
}

export function pairsOf(sentences: number[][][]) {
  const pairs = { source: new Sentences(), target: new Sentences(), phases: [[...sentences.keys()]] };
  for (const [source, target] of sentences) {
    pairs.source.add(source);
    pairs.target.add(target);
  }
  return pairs;
}

export function batchOf(sentences: number[][][]) {
  return toBatch(
    sentences.map(([source]) => source),
    sentences.map(([, target]) => target),
  );
}

export function randomBatch(random: Random) {
  return batchOf(Array.from({ length: 1 + random.below(4) }, () => [randomSentence(random), randomSentence(random)]));
}

export async function syntheticCorpora(pairs: number) {
  return (await runStage('corpus/generate', {}, { pairs, test_pairs: 40 })).outputs;
}

export const SMALL = { source_language: 'de', layers: 1, width: 16, heads: 2, merges: 200, batch_tokens: 300 };

export const RELEASED_MODEL = join(import.meta.dirname, '../../../../test/fixtures/model-format-1');

/** JavaScript's `exp` and `pow` may differ in their last bit between releases of Node. */
export const rounded = ({ metrics }) =>
  JSON.stringify(metrics, (_, value) => (typeof value === 'number' ? value.toPrecision(5) : value));
