/** Each method on a problem with 21 possible samples, where the expected gradient can be summed exactly. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Learner } from '../../../stages/model/learner.js';
import { Rnn } from '../../../stages/model/rnn.js';
import { untrained } from '../../../stages/model/trainer.js';
import { Transformer } from '../../../stages/model/transformer.js';
import { END } from '../../../stages/model/vocabulary.js';
import { initialWeights, mapValues } from '../../../stages/model/weights.js';
import { Random } from '../../../stages/random.js';
import { Agent } from '../../../stages/reinforce/agent.js';
import { Critic, criticWeights } from '../../../stages/reinforce/critic.js';
import { batchOfEpisodes, play } from '../../../stages/reinforce/episodes.js';
import { native } from '../engine/engines.js';
import { pairsOf, randomSentence, tinyNetwork } from '../model/tiny.js';

const engine = { engine: native, productType: 'float32' } as const;
// With no momentum, no clipping and a rate of 0, a step leaves the weights alone and its gradient in Adam's mean.
const settings = { adam_beta1: 0, adam_beta2: 0.99, clip_norm: 0, dropout: 0, seed: 1 };
const source = [4, 5, 4, END];
const WORDS = [1, 2, 4, 5];
const SAMPLES = [[END], ...WORDS.flatMap((first) => [...WORDS, END].map((second) => [first, second]))];
const rewardOf = (sample) => new Random('reward', ...sample).float();
const episodeOf = (sample, reward = rewardOf(sample)) => ({ source, sample, reward });
const sum = (values) => values.reduce((a, b) => a + b, 0);
const dot = (a, b) => sum(Object.keys(b).map((name) => sum(Array.from(a[name].data, (x, i) => x * b[name].data[i]))));
const near = (actual, expected, gap) => assert.ok(Math.abs(actual - expected) < gap, `${actual} is not ${expected}`);

function drawn(specs, seed, bound) {
  return initialWeights(
    mapValues(specs, ({ shape }) => ({ shape, start: { bound } })),
    seed,
  );
}

/** The slope of `f` along a direction, by central differences. */
function slope(trainer, weights, direction, f) {
  const [up, down] = [0.01, -0.01].map((length) => {
    trainer.weights = mapValues(weights, ({ shape, data }, name) => ({
      shape,
      data: data.map((x, i) => x + length * direction[name].data[i]),
    }));
    return f();
  });
  trainer.weights = weights;
  return (up - down) / 0.02;
}

const NETWORKS = {
  rnn: new Rnn({ vocabulary: 6, embedding: 4, width: 6 }),
  transformer: new Transformer({
    vocabulary: 6,
    layers: 1,
    width: 8,
    heads: 2,
    feed_forward: 8,
    norm: 'pre',
    activation: 'swish',
  }),
};

for (const [kind, network] of Object.entries(NETWORKS)) {
  const weights = drawn(network.weights, 1, 0.6);
  const actor = new Learner(engine, network, { labelSmoothing: 0, policy: true }, settings);
  actor.restore(untrained(weights));
  const valueWeights = drawn(criticWeights(network), 2, 0.6);
  const critic = new Critic(engine, network, settings);
  critic.restore(untrained(valueWeights));

  const logChance = (sample) => -actor.train([batchOfEpisodes([episodeOf(sample, 1)])], 1, 0).loss;
  const chances = SAMPLES.map((sample) => Math.exp(logChance(sample)));
  const directions = [3, 4, 5].map((seed) => drawn(network.weights, seed, 0.5));
  const ascent = (agent, episodes, direction) => {
    agent.learn(episodes, 1, 0);
    return -dot(actor.save().mean, direction);
  };
  const played = (count, tries) => {
    const pairs = pairsOf(Array(count).fill([source, [END]]));
    const judge = async (samples) => samples.map(rewardOf);
    return play({ pairs, judge, stepper: (randoms) => actor.sampler(randoms), limit: 2 }, pairs.phases[0], [1], tries);
  };
  /** The chance that each sample is the best of so many. */
  const chancesOfBest = (tries) =>
    SAMPLES.map((sample, i) => {
      const worse = sum(chances.filter((_, j) => rewardOf(SAMPLES[j]) < rewardOf(sample)));
      return (worse + chances[i]) ** tries - worse ** tries;
    });

  for (const tries of [1, 5]) {
    test(`${kind}: the best of ${tries} samples comes as often as the policy says`, async () => {
      near(sum(chances), 1, 1e-5);
      const episodes = await played(3000, tries);
      for (const [i, chance] of chancesOfBest(tries).entries()) {
        const share = episodes.filter(({ sample }) => String(sample) === String(SAMPLES[i])).length / 3000;
        near(share, chance, 4 * Math.sqrt((chance * (1 - chance)) / 3000) + 1 / 3000);
      }
      assert.ok(episodes.every(({ sample, reward }) => reward === rewardOf(sample)));
    });
  }

  for (const [method, agent] of Object.entries({
    reinforce: new Agent(actor),
    'actor-critic': new Agent(actor, critic),
  })) {
    test(`${kind}: the expected step of ${method} is the gradient of the expected reward`, () => {
      const expectedReward = () => sum(SAMPLES.map((sample) => Math.exp(logChance(sample)) * rewardOf(sample)));
      for (const direction of directions) {
        const expected = slope(actor, weights, direction, expectedReward);
        assert.ok(Math.abs(expected) > 1e-3);
        near(
          sum(SAMPLES.map((sample, i) => chances[i] * ascent(agent, [episodeOf(sample)], direction))),
          expected,
          1e-4,
        );
      }
    });
  }

  test(`${kind}: the expected step of mo-reinforce raises each sample by its reward and its chance to be the best`, () => {
    const shares = chancesOfBest(5);
    const objective = () => sum(SAMPLES.map((sample, i) => shares[i] * rewardOf(sample) * logChance(sample)));
    for (const direction of directions) {
      const steps = SAMPLES.map((sample, i) => shares[i] * ascent(new Agent(actor), [episodeOf(sample)], direction));
      near(sum(steps), slope(actor, weights, direction, objective), 1e-3);
    }
  });

  test(`${kind}: each token is weighed by the reward less the critic's value, whatever else is in the batch`, () => {
    const episodes = [episodeOf([END]), episodeOf([5, 4])];
    const valuesOf = (episode) => critic.train([batchOfEpisodes([episode])], 1, 0).outputs[0].values.data;
    const [[alone], [first, second]] = episodes.map(valuesOf);
    const [short, long] = episodes.map(({ reward }) => reward);
    const objective = () =>
      (short - alone) * logChance([END]) +
      (long - first) * logChance([5]) +
      (long - second) * (logChance([5, 4]) - logChance([5]));
    near(
      ascent(new Agent(actor, critic), episodes, directions[0]),
      slope(actor, weights, directions[0], objective),
      1e-3,
    );

    const error = () => {
      const errors = episodes.flatMap((episode) => Array.from(valuesOf(episode), (value) => value - episode.reward));
      return sum(errors.map((value) => value ** 2)) / 3;
    };
    const direction = drawn(criticWeights(network), 6, 0.5);
    const expected = slope(critic, valueWeights, direction, error);
    near(new Agent(actor, critic).learn(episodes, 1, 0).measures.critic_error, error(), 1e-5);
    new Agent(actor, critic).learn(episodes, 1, 0);
    near(dot(critic.save().mean, direction), expected, 2e-3);
  });
}

for (const kind of ['pre', 'rnn'] as const) {
  test(`${kind}: a pair's sample does not depend on its batch`, async () => {
    const network = tinyNetwork(kind);
    const actor = new Learner(engine, network, { labelSmoothing: 0, policy: true }, settings);
    actor.weights = initialWeights(network.weights, 1);
    const random = new Random('sources');
    const pairs = pairsOf(Array.from({ length: 8 }, () => [randomSentence(random), [END]]));
    const player = {
      pairs,
      judge: async (samples) => samples.map(rewardOf),
      stepper: (randoms) => actor.sampler(randoms),
    };
    const alone = [];
    for (const row of pairs.phases[0]) alone.push(...(await play(player, [row], [1], 3)));
    assert.deepEqual(await play(player, pairs.phases[0], [1], 3), alone);
  });
}
