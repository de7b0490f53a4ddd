/** A BERT with random weights, and a vocabulary learnt from text. */
import type { JobOf, Metrics } from '../../runner/stage.js';
import { Exclusion } from '../corpus/exclusion.js';
import { initialWeights } from '../model/weights.js';
import { learnCodes } from '../text/bpe-learner.js';
import { Merger } from '../text/bpe-merger.js';
import { encoderWeights } from './bert.js';
import type { createStage } from './definitions.js';
import { writeClassifier } from './folder.js';
import { JOINT, SPECIAL_PIECES, WordPiece, wordsOf } from './wordpiece.js';

/** The pieces into which byte-pair encoding cuts the words, and each character, so that any word of them can be spelt. */
export function learnPieces(counts: ReadonlyMap<string, number>, merges: number): string[] {
  const merger = new Merger(learnCodes(counts, { merges }));
  const pieces = new Set<string>();
  for (const word of counts.keys()) {
    for (const character of word) pieces.add(character).add(JOINT + character);
    for (const [i, piece] of merger.pieces(word).entries()) pieces.add(i > 0 ? JOINT + piece : piece);
  }
  return ['[PAD]', ...SPECIAL_PIECES, ...[...pieces].sort()];
}

export async function create({ inputs, settings, outputs }: JobOf<typeof createStage>): Promise<Metrics> {
  const { lowercase, positions, layers, width, heads, feed_forward = 4 * width } = settings;
  // Stripping accents would take most of the vowels out of Hindi.
  const textSettings = { lowercase, strip_accents: false, split_chinese: true };
  const exclusion = await Exclusion.of(inputs.exclude);
  const counts = new Map<string, number>();
  for await (const lines of exclusion.linesOf(inputs.text, settings)) {
    for (const word of lines.flatMap((line) => wordsOf(line, textSettings)))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  if (counts.size === 0) throw exclusion.nothingLeftIn(inputs.text);

  const text = new WordPiece(textSettings, learnPieces(counts, settings.merges));
  const shape = { vocabulary: text.pieces.length, positions, layers, width, heads, feed_forward, epsilon: 1e-12 };
  const weights = initialWeights(encoderWeights(shape), settings.seed);
  const sizes = await writeClassifier(outputs.classifier, { shape, text, labels: [], weights });
  return { ...sizes, excluded: exclusion.count };
}
