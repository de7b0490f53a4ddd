/** Steps 3 and 4 of Kumari et al.'s algorithm 1. */
import type { JobOf, Metrics } from '../../runner/stage.js';
import { openEngine } from '../engine/open.js';
import { planEpoch } from '../model/batches.js';
import { networkOf, readModel } from '../model/folder.js';
import { frozenModel } from '../model/frozen.js';
import { type Course, TrainingLoop } from '../model/loop.js';
import { untrained } from '../model/trainer.js';
import { initialWeights, mapValues } from '../model/weights.js';
import { Random } from '../random.js';
import { Critic, criticWeights } from './critic.js';
import { writeCritic } from './critic-folder.js';
import type { warmCriticStage } from './definitions.js';
import { batchOfEpisodes, meanReward, play } from './episodes.js';
import { Examples } from './examples.js';
import { Reward } from './rewards.js';

const POINTS_PER_EPOCH = 20;

export async function warmCritic(job: JobOf<typeof warmCriticStage>): Promise<Metrics> {
  const { inputs, settings } = job;
  const { seed } = settings;
  const model = await readModel(inputs.model);
  const examples = await Examples.read(inputs.corpus, model, job);
  const { pairs } = examples;
  const engine = await openEngine(job, settings.precision);
  using reward = await Reward.open(job, engine);
  const judge = await reward.judgeOf(examples);
  using actor = frozenModel(engine, model, 'sample');
  const player = { pairs, judge, stepper: actor.stepper, limit: settings.sample_length };

  const network = networkOf(model.architecture);
  using critic = new Critic(engine, network, settings);
  const drawn = initialWeights(criticWeights(network), seed);
  const copied = settings.start === 'actor' ? model.weights : {};
  critic.restore(untrained(mapValues(drawn, (values, name) => copied[name] ?? values)));

  const course: Course = {
    unit: 'sentences',
    plan: (epoch) => planEpoch(pairs, Infinity, new Random(seed, 'epoch', epoch), settings.batch_size),
    async step([rows], step, rate) {
      const episodes = await play(player, rows, [seed, step]);
      const { loss, norm } = critic.train([batchOfEpisodes(episodes)], step, rate);
      return { measures: { reward: meanReward(episodes), critic_error: loss }, size: rows.length, norm };
    },
  };
  const validate_every = Math.ceil(course.plan(1).length / POINTS_PER_EPOCH);
  const { weights, steps, best, curve } = await new TrainingLoop(
    critic,
    course,
    { ...settings, validate_every },
    job,
  ).run();
  await writeCritic(job.outputs.critic, weights, model);
  return { pairs: pairs.source.count, skipped: pairs.skipped, steps, critic_error: best.critic_error, curve };
}
