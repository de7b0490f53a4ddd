import type { JobOf, Metrics } from '../../runner/stage.js';
import { learnCodes } from '../text/bpe-learner.js';
import { type Codes, readCodes } from '../text/codes.js';
import { countTokens } from './corpus-pieces.js';
import type { trainStage } from './definitions.js';
import { fit } from './fit.js';
import { type Architecture, networkOf } from './folder.js';
import { readPairs } from './pairs.js';
import { BpeText, type TextSettings } from './text.js';
import { Vocabulary } from './vocabulary.js';
import { countWeights, initialWeights } from './weights.js';

type TrainJob = JobOf<typeof trainStage>;

const DEFAULT_MERGES = 8000;

async function learnJointCodes({ inputs, settings, cpus, warn }: TrainJob, text: TextSettings): Promise<Codes> {
  const counts = await countTokens(inputs.corpus, text, cpus);
  const codes = learnCodes(counts, { merges: settings.merges ?? DEFAULT_MERGES }, counts.length);
  const learnt = codes.merges.length;
  if (learnt < (settings.merges ?? 0))
    warn(
      `Learnt ${learnt} of ${settings.merges} merges: no other pair occurs twice, so more would give the same model.`,
    );
  return codes;
}

function architectureOf(settings: TrainJob['settings'], vocabulary: number): Architecture {
  const { architecture: name, layers, width, heads, feed_forward = 4 * width, norm, hidden } = settings;
  if (name === 'rnn') return { name, vocabulary, embedding: width, width: hidden };
  return { name, vocabulary, layers, width, heads, feed_forward, norm };
}

export async function train(job: TrainJob): Promise<Metrics> {
  const { inputs, settings } = job;
  const { source_language, target_language, lowercase, max_length, context } = settings;
  const textSettings = { source_language, target_language, lowercase, max_length, context: context || undefined };
  job.progress({ done: 0, detail: 'reading the corpus' });
  const codes = await (inputs.codes === undefined ? learnJointCodes(job, textSettings) : readCodes(inputs.codes));
  const vocabulary = new Vocabulary();
  const pairs = await readPairs(
    inputs.corpus,
    new BpeText(textSettings, codes),
    (piece) => vocabulary.add(piece),
    job.cpus,
  );

  const size = vocabulary.pieces.length;
  const architecture = architectureOf(settings, size);
  const weights = initialWeights(networkOf(architecture).weights, settings.seed);
  const text = new BpeText(textSettings, codes, vocabulary);
  const parameters = countWeights(weights);
  return { vocabulary: size, parameters, ...(await fit(job, { architecture, text, vocabulary, weights }, pairs)) };
}
