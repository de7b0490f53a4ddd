import { defineStage, type Metrics, type StageDefinition } from '../../runner/stage.js';
import { checkPatience, precisionSetting, trainingSettings } from '../model/settings.js';
import { MODEL_CODE } from '../model/translation-definitions.js';
import { sharing } from '../versions.js';
import { checkReward, rewardInputs, rewardSettings, sampleLengthSetting } from './settings.js';

const REWARD_CODE = [...MODEL_CODE, 'corpus', 'random', 'classifier', 'rewards'] as const;

/** The defaults are those of Kumari et al. (2021). */
function paceSettings(defaults: { epochs: number; learning_rate: number }) {
  const all = trainingSettings({ ...defaults, warmup: 0 });
  const { epochs, max_steps, learning_rate, warmup, adam_beta1, precision } = all;
  return {
    epochs,
    max_steps,
    learning_rate,
    warmup,
    decay: { ...all.decay, default: 'none' },
    adam_beta1,
    adam_beta2: { ...all.adam_beta2, default: 0.99 },
    clip_norm: { ...all.clip_norm, default: 5 },
    dropout: {
      ...all.dropout,
      description: 'The share dropped while learning. Samples are drawn with none.',
      default: 0,
    },
    seed: { ...all.seed, description: 'Decides the order of pairs, the samples and dropout.' },
    precision,
  } as const;
}

const batchSize = { description: 'Pairs in a batch.', type: 'integer', minimum: 1, maximum: 10_000 } as const;
const { validate_every, patience } = trainingSettings({ epochs: 1, learning_rate: 1, warmup: 0 });
const countMetrics = {
  pairs: 'Pairs trained on.',
  skipped: "Pairs left out, for an empty side or one of more than the model's `max_length` pieces.",
  steps: 'Updates of the weights.',
};

export const warmCriticStage = defineStage({
  name: 'model/warm-critic',
  version: 1,
  shared: sharing(...REWARD_CODE, 'training'),
  description:
    "Trains a critic of the model's architecture to foretell the reward of the model's samples. The model stays as it is.",
  inputs: {
    model: { description: 'The actor.', kind: 'folder' },
    corpus: { description: 'The pairs whose sources it translates.', kind: 'folder' },
    ...rewardInputs,
  },
  settings: {
    ...rewardSettings,
    start: {
      description: "The critic's first weights: random ones, or a copy of the actor's, which suits a large model.",
      enum: ['random', 'actor'],
      default: 'random',
    },
    sample_length: sampleLengthSetting,
    batch_size: { ...batchSize, default: 64 },
    ...paceSettings({ epochs: 1, learning_rate: 0.001 }),
  },
  outputs: {
    critic: { description: 'For model/reinforce, with this model or one fine-tuned from it.', kind: 'folder' },
  },
  metrics: {
    ...countMetrics,
    critic_error: 'The mean squared error at the end.',
    curve: "The samples' mean reward and the critic's error, 20 times an epoch.",
  },
  better: { critic_error: 'lower' },
  parallel: true,
  engine: true,
  check: checkReward,
  run: async (job): Promise<Metrics> => (await import('./warm-critic.js')).warmCritic(job),
});

export const reinforceStage = defineStage({
  name: 'model/reinforce',
  version: 1,
  shared: sharing(...REWARD_CODE, 'training', 'metrics'),
  description: 'Fine-tunes a model on the rewards of its own samples.',
  inputs: {
    model: { description: 'The model to start from.', kind: 'folder' },
    corpus: {
      description: 'The pairs to learn from. Its phases, if it has any, are taken in order in each epoch.',
      kind: 'folder',
    },
    dev: { description: 'A corpus for choosing the best weights.', kind: 'folder', optional: true },
    critic: { description: 'For `actor-critic`, from model/warm-critic.', kind: 'folder', optional: true },
    ...rewardInputs,
  },
  settings: {
    method: {
      description:
        "Learns from one sample's reward, from the best of several samples, or from the reward less the critic's estimate.",
      enum: ['reinforce', 'mo-reinforce', 'actor-critic'],
      required: true,
    },
    ...rewardSettings,
    samples: {
      description: 'How many `mo-reinforce` draws for each pair.',
      type: 'integer',
      minimum: 1,
      maximum: 100,
      default: 5,
    },
    sample_length: sampleLengthSetting,
    batch_size: { ...batchSize, default: 4 },
    ...paceSettings({ epochs: 20, learning_rate: 0.00001 }),
    critic_learning_rate: { description: 'Default: `learning_rate`.', type: 'number', exclusiveMinimum: 0 },
    select_by: {
      description:
        'Which weights to keep: those with the best mean reward on `dev`, by greedy search. With no `dev`, the last.',
      enum: ['reward', 'last'],
      default: 'reward',
    },
    validate_every,
    patience,
  },
  outputs: { model: { description: 'The fine-tuned model.', kind: 'folder' } },
  metrics: {
    ...countMetrics,
    best_step: 'The step whose weights were kept.',
    dev_reward: 'Their mean reward on `dev`.',
    dev_bleu: 'Their BLEU on `dev`; lower-cased if the model is.',
    start_reward: "The starting model's mean reward on `dev`.",
    curve: "At each scoring: the dev scores, the mean reward of the samples learnt from, and the critic's error.",
  },
  better: { dev_reward: 'higher', dev_bleu: 'higher' },
  parallel: true,
  engine: true,
  check(settings, inputs) {
    const mistakes = [...checkReward(settings, inputs), ...checkPatience(settings, inputs)];
    if (settings.method === 'actor-critic' && !inputs.includes('critic'))
      mistakes.push('`method: actor-critic` needs the input `critic`, which model/warm-critic makes.');
    return mistakes;
  },
  run: async (job): Promise<Metrics> => (await import('./reinforce.js')).reinforce(job),
});

export const difficultyStage = defineStage({
  name: 'data/difficulty',
  version: 1,
  shared: sharing(...REWARD_CODE),
  description: 'Scores how hard each pair is, for data/order.',
  inputs: {
    corpus: { description: 'The pairs.', kind: 'folder' },
    model: { description: 'For the measures `reward` and `loss`.', kind: 'folder', optional: true },
    ...rewardInputs,
  },
  settings: {
    measure: {
      description:
        "The reward of the model's translation, negated; the model's cross-entropy on the reference, per piece; or the words of both sides.",
      enum: ['reward', 'loss', 'length'],
      required: true,
    },
    ...rewardSettings,
    decoding: {
      description: 'How the translation that is rewarded is made.',
      enum: ['greedy', 'sample'],
      default: 'greedy',
    },
    seed: { description: 'Decides the samples.', type: 'integer', default: 1 },
    precision: precisionSetting,
  },
  outputs: {
    corpus: {
      description: 'The pairs in their order, with their difficulty as `scores`: the higher, the harder.',
      kind: 'folder',
    },
  },
  metrics: { pairs: 'Pairs scored.', skipped: countMetrics.skipped, mean: 'Their mean difficulty.' },
  parallel: true,
  engine: true,
  check({ measure, reward }, inputs) {
    const mistakes = measure === 'reward' ? checkReward({ reward }, inputs) : [];
    if (measure !== 'length' && !inputs.includes('model'))
      mistakes.push(`\`measure: ${measure}\` needs the input \`model\`.`);
    return mistakes;
  },
  run: async (job): Promise<Metrics> => (await import('./difficulty.js')).difficulty(job),
});

export const reinforceStages: readonly StageDefinition[] = [warmCriticStage, reinforceStage, difficultyStage];
