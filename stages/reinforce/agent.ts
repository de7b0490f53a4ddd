/** An actor, with or without a critic, that learns from its episodes: steps 12 to 16 of Kumari et al.'s algorithm 1. */
import type { WeightSets } from '../model/checkpoint.js';
import type { Learner } from '../model/learner.js';
import type { StepResult, Trainee } from '../model/loop.js';
import type { Weights } from '../model/weights.js';
import type { Critic } from './critic.js';
import { batchOfEpisodes, type Episode, meanReward } from './episodes.js';

const CRITIC = 'critic-';

export class Agent implements Trainee {
  /** The actor must have a `policy` objective. */
  constructor(
    private readonly actor: Learner,
    private readonly critic?: Critic,
  ) {}

  learn(episodes: readonly Episode[], step: number, rate: number, criticRate = rate): StepResult {
    const batch = batchOfEpisodes(episodes);
    const judged = this.critic?.train([batch], step, criticRate);
    // Equation 2. The values are from before the critic's update, so they have not seen these rewards.
    for (const [i, value] of judged?.outputs[0].values.data.entries() ?? []) batch.targeted.data[i] -= value;
    // Equation 3.
    const { norm } = this.actor.train([batch], step, rate);
    const measures = { reward: meanReward(episodes), ...(judged && { critic_error: judged.loss }) };
    return { measures, size: episodes.length, norm: norm + (judged?.norm ?? 0) };
  }

  get weights(): Weights {
    return this.actor.weights;
  }

  set weights(weights: Weights) {
    this.actor.weights = weights;
  }

  save(): WeightSets {
    const critic = Object.entries(this.critic?.save() ?? {}).map(([set, weights]) => [CRITIC + set, weights]);
    return { ...this.actor.save(), ...Object.fromEntries(critic) };
  }

  restore(sets: WeightSets): void {
    this.actor.restore(sets);
    const critic = Object.entries(sets).filter(([set]) => set.startsWith(CRITIC));
    this.critic?.restore(Object.fromEntries(critic.map(([set, weights]) => [set.slice(CRITIC.length), weights])));
  }
}
