/** Steps 8 to 18 of Kumari et al.'s algorithm 1, and the two methods with no critic that they set against it. */
import type { JobOf, Metrics } from '../../runner/stage.js';
import { openEngine } from '../engine/open.js';
import { corpusBleu } from '../eval/bleu.js';
import type { Pairs } from '../model/batches.js';
import { networkOf, readModel, writeModel } from '../model/folder.js';
import { Learner } from '../model/learner.js';
import { type Course, type Measures, TrainingLoop } from '../model/loop.js';
import type { Stepper } from '../model/search.js';
import { untrained } from '../model/trainer.js';
import { Random } from '../random.js';
import { Agent } from './agent.js';
import { Critic } from './critic.js';
import { readCritic } from './critic-folder.js';
import type { reinforceStage } from './definitions.js';
import { type Episode, meanReward, type Player, play, playAll } from './episodes.js';
import { Examples } from './examples.js';
import { Reward } from './rewards.js';

type ReinforceJob = JobOf<typeof reinforceStage>;

/** Unlike those of supervised training, these batches are not sorted by length: that would be a curriculum too. */
export function planBatches(phases: Pairs['phases'], size: number, random: Random): number[][] {
  return phases.flatMap((phase) => {
    const rows = random.shuffle([...phase]);
    return Array.from({ length: Math.ceil(rows.length / size) }, (_, i) => rows.slice(i * size, (i + 1) * size));
  });
}

async function validatorOn(
  dev: Examples,
  reward: Reward,
  actor: Learner,
  lowercase: boolean,
): Promise<() => Promise<Measures>> {
  const player = { pairs: dev.pairs, judge: await reward.judgeOf(dev), stepper: (): Stepper => actor.stepper() };
  const { target } = await dev.text();
  return async () => {
    const episodes: Episode[] = Array(target.length);
    await playAll(player, 0, (episode, row) => {
      episodes[row] = episode;
    });
    const translations = episodes.map(({ sample }) => dev.translationOf(sample));
    return { dev_reward: meanReward(episodes), dev_bleu: corpusBleu(translations, [target], { lowercase }) };
  };
}

function warnOfLongReferences({ target }: Pairs, { inputs, settings, warn }: ReinforceJob): void {
  let long = 0;
  for (let row = 0; row < target.count; row++) if (target.lengthOf(row) > settings.sample_length) long++;
  if (long <= target.count / 10) return;
  const share = `${long} of ${target.count} references`;
  warn(
    `${inputs.corpus}: ${share} are longer than sample_length (${settings.sample_length} pieces), so no sample can match them.`,
  );
}

export async function reinforce(job: ReinforceJob): Promise<Metrics> {
  const { inputs, settings } = job;
  const { method, seed } = settings;
  const model = await readModel(inputs.model);
  const warm = method === 'actor-critic' ? await readCritic(inputs.critic as string, model) : undefined;
  const examples = await Examples.read(inputs.corpus, model, job);
  const dev = inputs.dev === undefined ? undefined : await Examples.read(inputs.dev, model, job);
  const { pairs } = examples;
  warnOfLongReferences(pairs, job);

  const engine = await openEngine(job, settings.precision);
  using reward = await Reward.open(job, engine);
  const judge = await reward.judgeOf(examples);
  const network = networkOf(model.architecture);
  using actor = new Learner(engine, network, { labelSmoothing: 0, policy: true }, settings);
  actor.restore(untrained(model.weights));
  using critic = warm && new Critic(engine, network, settings);
  if (warm) critic?.restore(untrained(warm));
  const agent = new Agent(actor, critic);

  const player: Player = {
    pairs,
    judge,
    stepper: (randoms) => actor.sampler(randoms),
    limit: settings.sample_length,
  };
  const tries = method === 'mo-reinforce' ? settings.samples : 1;
  const criticPace = (settings.critic_learning_rate ?? settings.learning_rate) / settings.learning_rate;
  const validate = dev && (await validatorOn(dev, reward, actor, model.text.settings.lowercase));
  const course: Course = {
    unit: 'sentences',
    plan: (epoch) => planBatches(pairs.phases, settings.batch_size, new Random(seed, 'epoch', epoch)),
    step: async ([rows], step, rate) =>
      agent.learn(await play(player, rows, [seed, step], tries), step, rate, rate * criticPace),
    validate,
    isBetter: (point, than) => settings.select_by === 'last' || point.dev_reward > than.dev_reward,
  };

  const start = await validate?.();
  const { weights, steps, best, curve } = await new TrainingLoop(agent, course, settings, job).run();
  await writeModel(job.outputs.model, { ...model, weights });
  const counts = { pairs: pairs.source.count, skipped: pairs.skipped, steps, best_step: best.step };
  if (!start) return { ...counts, curve };
  const { dev_reward, dev_bleu } = best;
  if (dev_reward < start.dev_reward) {
    const [before, after] = [start.dev_reward, dev_reward].map((value) => value.toPrecision(3));
    job.warn(`The dev reward fell from ${before} to ${after}, so this model is worse than the one it started from.`);
  }
  return {
    ...counts,
    start_reward: start.dev_reward,
    dev_reward,
    dev_bleu,
    curve: [{ step: 0, ...start }, ...curve],
  };
}
