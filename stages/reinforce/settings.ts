/** What the stages that take a reward share. Light, so that definitions may import it. */

export const rewardInputs = {
  classifier: {
    description: 'For the rewards `classifier` and `harmonic`; the corpus then needs labels.',
    kind: 'folder',
    optional: true,
  },
  module: {
    description: 'For `reward: module`: a TypeScript file, or a folder that holds it and all that it imports.',
    kind: 'any',
    optional: true,
  },
} as const;

export const rewardSettings = {
  reward: {
    description:
      "Sentence BLEU, the classifier's probability of the pair's label, the harmonic mean of the two, or your own.",
    enum: ['bleu', 'classifier', 'harmonic', 'module'],
  },
  beta: {
    description: "The harmonic mean's weight. Below 1, BLEU counts for more than the classifier.",
    type: 'number',
    exclusiveMinimum: 0,
    default: 0.5,
  },
  factor: {
    description: 'Multiplies the harmonic mean. The paper prints a 2; with 1, the reward runs from 0 to 1.',
    type: 'number',
    exclusiveMinimum: 0,
    default: 2,
  },
  entry: {
    description: 'Where `module` is a folder, the path of the reward in it.',
    type: 'string',
    minLength: 1,
    default: 'reward.ts',
  },
} as const;

export const sampleLengthSetting = {
  description: 'The most pieces in a sample.',
  type: 'integer',
  minimum: 1,
  maximum: 500,
  default: 50,
} as const;

export function checkReward({ reward }: { readonly reward?: string }, inputs: readonly string[]): string[] {
  if (reward === undefined) return [`Set \`reward\`: ${rewardSettings.reward.enum.join(', ')}.`];
  const needed = { classifier: 'classifier', harmonic: 'classifier', module: 'module' }[reward];
  return needed && !inputs.includes(needed) ? [`\`reward: ${reward}\` needs the input \`${needed}\`.`] : [];
}
