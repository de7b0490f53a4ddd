import { InputError, type JobOf, type Metrics } from '../../runner/stage.js';
import { alignedBatches, splitWords, writeLines } from '../io/lines.js';
import { Workers } from '../io/workers.js';
import type { wordsStage } from './definitions.js';
import { indexDirection } from './direction.js';
import { formatLinks } from './links.js';
import { alignDirection, type PassRunner } from './model.js';
import { runPass, UNALIGNED } from './pass.js';
import { CorpusNumberer, type NumberedCorpus, type Side } from './sentences.js';
import { symmetrize } from './symmetrize.js';

type AlignJob = JobOf<typeof wordsStage>;

/** A pair costs the product of its lengths. */
const MAX_WORDS = 5000;
/** Less work than this is done before a thread could start. */
const MIN_TOKENS_FOR_THREADS = 200_000;

export async function alignWords(job: AlignJob): Promise<Metrics> {
  const corpus = await readPairs(job);
  const { source, target } = corpus;
  const { forward, reverse } = await alignBothWays(corpus, job);
  const pairs = source.starts.length - 1;
  let linkCount = 0;
  function* lines(): Generator<string> {
    for (let pair = 0; pair < pairs; pair++) {
      const links = symmetrize(
        forward.subarray(target.starts[pair], target.starts[pair + 1]),
        reverse.subarray(source.starts[pair], source.starts[pair + 1]),
        job.settings.symmetrize,
      );
      linkCount += links.length;
      yield formatLinks(links);
    }
  }
  await writeLines(job.outputs.links, lines());
  return { pairs, links: linkCount };
}

export function preparePass(): typeof runPass {
  return runPass;
}

async function readPairs(job: AlignJob): Promise<NumberedCorpus> {
  const { inputs, settings } = job;
  const numberer = new CorpusNumberer();
  const oneSided: number[] = [];
  let line = 0;
  const wordsOf = (text: string, path: string): string[] => {
    const words = splitWords(settings.lowercase ? text.toLowerCase() : text);
    if (words.length <= MAX_WORDS) return words;
    throw new InputError(`${path}:${line}: ${words.length} words are more than the ${MAX_WORDS} that can be aligned.`);
  };
  const options = { encoding: settings.encoding, keepBlankEnd: true };
  for await (const [sources, targets] of alignedBatches([inputs.source, inputs.target], options)) {
    for (const [row, text] of sources.entries()) {
      line++;
      const source = wordsOf(text, inputs.source);
      const target = wordsOf(targets[row], inputs.target);
      if ((source.length === 0) !== (target.length === 0)) oneSided.push(line);
      numberer.add(source, target);
    }
  }
  if (oneSided.length > 0) {
    job.warn(`Pairs with one empty side get no links: ${oneSided.length} in all, the first on line ${oneSided[0]}.`);
  }
  return numberer.finish();
}

async function alignBothWays(
  corpus: NumberedCorpus,
  job: AlignJob,
): Promise<Record<'forward' | 'reverse', Int32Array>> {
  const { source, target, vocabularySize } = corpus;
  const { iterations, tension, same_word_prior: sameWordPrior, symmetrize: heuristic } = job.settings;
  const cpus = source.words.length + target.words.length < MIN_TOKENS_FOR_THREADS ? 1 : job.cpus;
  await using workers = new Workers({ module: import.meta.url, prepare: preparePass, setup: undefined }, cpus);
  const total = (iterations + 1) * (heuristic === 'forward' || heuristic === 'reverse' ? 1 : 2);
  let passesDone = 0;
  const run: PassRunner = async (passes) => {
    const parts = [];
    for await (const part of workers.map(passes, 0)) {
      parts.push(part);
      job.progress({
        done: passesDone + parts.length / passes.length,
        total,
        detail: `pass ${passesDone + 1} of ${total}`,
      });
    }
    passesDone++;
    return parts;
  };
  const align = async (given: Side, predicted: Side, needed: boolean): Promise<Int32Array> =>
    needed
      ? alignDirection(indexDirection(given, predicted, vocabularySize), { iterations, tension, sameWordPrior }, run)
      : new Int32Array(predicted.words.length).fill(UNALIGNED);
  const forward = await align(source, target, heuristic !== 'reverse');
  return { forward, reverse: await align(target, source, heuristic !== 'forward') };
}
