/** How a stage is told which pretrained model to take. Light, so that definitions may import it. */

export const pretrainedInput = {
  description: 'A model as the transformers library saves it, in place of `name`.',
  kind: 'folder',
  optional: true,
} as const;

export const pretrainedSettings = {
  name: {
    description: "The model's name on the Hugging Face Hub, as `owner/model`.",
    type: 'string',
    pattern: '^(\\w[\\w.-]*/)?\\w[\\w.-]*$',
  },
  revision: {
    description: 'The commit of `name` to take, in 40 digits. Left out, the job fails and names the latest one.',
    type: 'string',
    minLength: 1,
  },
} as const;

export interface PretrainedSettings {
  readonly name: string | undefined;
  readonly revision: string | undefined;
}

/** For a stage whose `pretrainedInput` is called `folder`. */
export function checkPretrained({ name, revision }: PretrainedSettings, inputs: readonly string[]): string[] {
  if (inputs.includes('folder') === (name !== undefined)) return ['Give either a name or a folder input.'];
  return revision !== undefined && name === undefined ? ['revision needs a name.'] : [];
}
