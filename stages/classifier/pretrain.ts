/** The masked language model of Devlin et al. (2019), section 3.1. */
import type { JobOf, Metrics } from '../../runner/stage.js';
import { Exclusion } from '../corpus/exclusion.js';
import { padded, Sentences } from '../model/sentences.js';
import type { Random } from '../random.js';
import { fillerWeights } from './bert.js';
import type { pretrainStage } from './definitions.js';
import { Encoder } from './encoder.js';
import { type Batch, batchOf, type Examples, fit } from './fit.js';
import { readClassifier, writeClassifier } from './folder.js';
import { MASK, SPECIAL_PIECES } from './wordpiece.js';

export interface Masking {
  /** Of each sentence's pieces. One at least is chosen. */
  readonly share: number;
  readonly mask: number;
  anyPiece(random: Random): number;
}

/** Of the chosen pieces, 80% become [MASK], 10% any piece, and 10% stay. */
export function withGaps(sentences: readonly ArrayLike<number>[], masking: Masking, random: Random): Batch {
  const ids = padded(sentences);
  const questions = sentences.flatMap(({ length }, row) => {
    const inner = Array.from({ length: length - 2 }, (_, i) => row * ids.shape[1] + i + 1);
    const chosen = random.shuffle(inner).slice(0, Math.max(1, Math.round(masking.share * inner.length)));
    return chosen.map((place) => ({ place, answer: ids.data[place], weight: 1 }));
  });
  for (const { place } of questions) {
    const draw = random.float();
    if (draw < 0.9) ids.data[place] = draw < 0.8 ? masking.mask : masking.anyPiece(random);
  }
  return batchOf(ids, questions);
}

export async function pretrain(job: JobOf<typeof pretrainStage>): Promise<Metrics> {
  const { inputs, settings } = job;
  const classifier = await readClassifier(inputs.classifier);
  const { text } = classifier;
  const exclusion = await Exclusion.of(inputs.exclude);
  const encoder = new Encoder(classifier);
  const { subset } = encoder;
  for (const piece of SPECIAL_PIECES) subset.add(text.idOf(piece));
  const firstOrdinary = subset.size;
  if (settings.pieces === 'all') for (const id of text.pieces.keys()) subset.add(id);
  const masking: Masking = {
    share: settings.mask,
    mask: subset.add(text.idOf(MASK)),
    anyPiece: (random) => firstOrdinary + random.below(subset.size - firstOrdinary),
  };

  const read = async (paths: readonly string[]): Promise<Examples> => {
    const sentences = new Sentences();
    for await (const lines of exclusion.linesOf(paths, settings))
      for (const line of lines) encoder.add(line, sentences);
    if (sentences.count === 0 || subset.size === firstOrdinary) throw exclusion.nothingLeftIn(paths);
    return {
      sentences,
      batch: (rows, random) =>
        withGaps(
          rows.map((row) => sentences.at(row)),
          masking,
          random,
        ),
    };
  };
  job.progress({ done: 0, detail: 'reading the text' });
  const train = await read(inputs.text);
  const dev = inputs.dev === undefined ? undefined : await read([inputs.dev]);
  encoder.warnOfCuts(job);

  const { weights, metrics } = await fit(job, classifier, {
    subset,
    train,
    dev,
    headWeights: fillerWeights,
    head: (bert, ids, places) => bert.fill(ids, places),
    score: (loss, guesses) => ({
      dev_perplexity: Math.exp(loss),
      dev_accuracy: (100 * guesses.filter(([guess, answer]) => guess === answer).length) / guesses.length,
    }),
    isBetter: (point, than) => point.dev_perplexity < than.dev_perplexity,
  });
  // The pooler stays, as a start for fine-tuning. Any labels go, since the encoder that they rested on has moved.
  const pooler = Object.entries(classifier.weights).filter(([name]) => name.startsWith('pooler.'));
  const kept = { ...weights, ...Object.fromEntries(pooler) };
  await writeClassifier(job.outputs.classifier, { ...classifier, labels: [], weights: kept });
  return { ...metrics, excluded: exclusion.count };
}
