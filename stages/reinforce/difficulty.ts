import type { JobOf, Metrics } from '../../runner/stage.js';
import { type Corpus, readCorpus, writeCorpus } from '../corpus/folder.js';
import { openEngine } from '../engine/open.js';
import { wordCount } from '../io/words.js';
import type { Pairs } from '../model/batches.js';
import { readModel } from '../model/folder.js';
import { frozenModel } from '../model/frozen.js';
import { Scorer } from '../model/scorer.js';
import type { difficultyStage } from './definitions.js';
import { batchesOfAll, playAll } from './episodes.js';
import { Examples } from './examples.js';
import { Reward } from './rewards.js';

type DifficultyJob = JobOf<typeof difficultyStage>;

interface Scored {
  readonly corpus: Corpus;
  readonly scores: readonly number[];
  readonly skipped: number;
}

async function byLength(folder: string): Promise<Scored> {
  const corpus = await readCorpus(folder);
  return {
    corpus,
    scores: corpus.source.map((line, row) => wordCount(line) + wordCount(corpus.target[row])),
    skipped: 0,
  };
}

function scoreLosses(scorer: Scorer, pairs: Pairs, record: (row: number, loss: number) => void): void {
  for (const rows of batchesOfAll(pairs)) {
    const [sources, targets] = [pairs.source, pairs.target].map((side) => rows.map((row) => side.at(row)));
    for (const [i, score] of scorer.logProbabilities(sources, targets).entries())
      record(rows[i], -score / targets[i].length);
  }
}

async function byModel(job: DifficultyJob): Promise<Scored> {
  const { inputs, settings } = job;
  const model = await readModel(inputs.model as string);
  const examples = await Examples.read(inputs.corpus, model, job);
  const { pairs } = examples;
  const engine = await openEngine(job, settings.precision);
  const scores: number[] = Array(pairs.source.count);
  let done = 0;
  const record = (row: number, score: number): void => {
    scores[row] = score;
    job.progress({ done: ++done, total: scores.length });
  };
  if (settings.measure === 'loss') {
    using scorer = new Scorer(engine, model);
    scoreLosses(scorer, pairs, record);
  } else {
    // Steps 5 and 6 of Kumari et al.'s algorithm 1.
    using rewarding = await Reward.open(job, engine);
    const judge = await rewarding.judgeOf(examples);
    using actor = frozenModel(engine, model, settings.decoding === 'greedy' ? 1 : 'sample');
    await playAll({ pairs, judge, stepper: actor.stepper }, settings.seed, ({ reward }, row) => record(row, -reward));
  }
  return { corpus: await examples.text(), scores, skipped: pairs.skipped };
}

export async function difficulty(job: DifficultyJob): Promise<Metrics> {
  const { corpus, scores, skipped } = await (job.settings.measure === 'length'
    ? byLength(job.inputs.corpus)
    : byModel(job));
  await writeCorpus(job.outputs.corpus, {
    ...corpus,
    scores: scores.map((score) => String(Number(score.toPrecision(6)))),
  });
  return { pairs: scores.length, skipped, mean: scores.reduce((a, b) => a + b, 0) / (scores.length || 1) };
}
