import type { JobOf, Metrics } from '../../runner/stage.js';
import { type Corpus, writeBatches } from '../corpus/folder.js';
import { Random } from '../random.js';
import type { generateStage } from './definitions.js';
import { generateDocument, type Split } from './grammar.js';

function* documents(split: Split, pairs: number, seed: number): Generator<Corpus> {
  const random = new Random(seed, split);
  for (let number = 1, left = pairs; left > 0; number++) {
    const sentences = generateDocument(split, random).slice(0, left);
    left -= sentences.length;
    yield {
      source: sentences.map(({ de }) => de),
      target: sentences.map(({ en }) => en),
      documents: sentences.map(() => `synthetic-${split}-${number}`),
      labels: sentences.map(({ sentiment }) => sentiment),
    };
  }
}

export async function generate({ settings, outputs }: JobOf<typeof generateStage>): Promise<Metrics> {
  for (const split of ['train', 'dev', 'test'] as const) {
    const pairs = split === 'train' ? settings.pairs : settings.test_pairs;
    await writeBatches(
      outputs[split],
      ['source', 'target', 'documents', 'labels'],
      documents(split, pairs, settings.seed),
    );
  }
  return { pairs: settings.pairs, synthetic: true };
}
