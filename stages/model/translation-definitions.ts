import { defineStage, type Metrics } from '../../runner/stage.js';
import { encodingSetting } from '../io/settings.js';
import { sharing } from '../versions.js';
import { precisionSetting } from './settings.js';

/** The shared code that shapes what a model writes. */
export const MODEL_CODE = ['lines', 'tokenizer', 'bpe', 'networks', 'search'] as const;

function checkContext(inputs: readonly string[]): string[] {
  return inputs.includes('documents') && inputs.includes('context') ? ['Give `documents` or `context`, not both.'] : [];
}

export const translateStage = defineStage({
  name: 'model/translate',
  version: 1,
  shared: sharing(...MODEL_CODE),
  description: 'Translates plain text to plain text, line for line.',
  inputs: {
    model: { description: 'A trained model.', kind: 'folder' },
    text: { description: 'One sentence a line.', kind: 'file' },
    documents: {
      description: "For a model that reads context: the name of each line's document. Other models take no notice.",
      kind: 'file',
      optional: true,
    },
    context: {
      description: "In place of `documents`: the sentence before each line, as in a corpus's `context`.",
      kind: 'file',
      optional: true,
    },
  },
  settings: {
    beam: {
      description: 'Hypotheses kept at each step; 1 is greedy search.',
      type: 'integer',
      minimum: 1,
      maximum: 100,
      default: 5,
    },
    length_penalty: {
      description: 'Finished hypotheses are ranked by log-probability over length to this power.',
      type: 'number',
      minimum: 0,
      default: 1,
    },
    precision: precisionSetting,
    encoding: encodingSetting,
  },
  outputs: { text: { description: 'The translations. An empty line stays empty.', kind: 'file' } },
  metrics: { lines: 'Lines translated.', split_lines: "Lines over the model's `max_length`, translated in parts." },
  parallel: true,
  engine: true,
  check: (_, inputs) => checkContext(inputs),
  run: async (job): Promise<Metrics> => (await import('./translate.js')).translate(job),
});

export const translateShardStage = defineStage({
  name: 'model/translate-shard',
  version: 1,
  shared: translateStage.shared,
  description: 'Translates one share of a large text, so that several jobs can do the work of `model/translate`.',
  inputs: translateStage.inputs,
  settings: {
    shard: { description: 'Which share, from 1.', type: 'integer', minimum: 1, required: true },
    shards: { description: 'How many there are.', type: 'integer', minimum: 1, maximum: 500, required: true },
    ...translateStage.settings,
  },
  outputs: { shard: { description: 'For `model/join-shards`.', kind: 'file', fileName: 'shard.jsonl' } },
  metrics: { lines: 'Lines of the whole text.', split_lines: "Those of them that are over the model's `max_length`." },
  parallel: true,
  engine: true,
  check: ({ shard, shards }, inputs) =>
    shard > shards ? [`shard (${shard}) must be at most shards (${shards}).`] : checkContext(inputs),
  run: async (job): Promise<Metrics> => (await import('./shards.js')).translateShard(job),
});

export const joinShardsStage = defineStage({
  name: 'model/join-shards',
  version: 1,
  shared: sharing('lines'),
  description: 'Joins the shards of a translation into the text that `model/translate` gives.',
  inputs: { shards: { description: 'Every shard, in any order; usually a gather.', kind: 'file', list: true } },
  settings: {},
  outputs: translateStage.outputs,
  metrics: { lines: 'Lines written.' },
  run: async (job): Promise<Metrics> => (await import('./shards.js')).joinShards(job),
});
