import type { JobOf, Metrics } from '../../runner/stage.js';
import { type Corpus, writeBatches } from '../corpus/folder.js';
import { Random } from '../random.js';
import type { generateStage } from './definitions.js';
import { generateDocument, type Sentence, type Split } from './grammar.js';

const BATCH_ROWS = 4096;

function* documents(split: Split, pairs: number, seed: number): Generator<Corpus> {
  const random = new Random(seed, split);
  for (let number = 0, left = pairs; left > 0; ) {
    const rows: { sentence: Sentence; document: string }[] = [];
    while (rows.length < Math.min(left, BATCH_ROWS)) {
      const document = `synthetic-${split}-${++number}`;
      rows.push(...generateDocument(split, random).map((sentence) => ({ sentence, document })));
    }
    rows.splice(left);
    left -= rows.length;
    yield {
      source: rows.map(({ sentence }) => sentence.de),
      target: rows.map(({ sentence }) => sentence.en),
      documents: rows.map(({ document }) => document),
      labels: rows.map(({ sentence }) => sentence.sentiment),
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
