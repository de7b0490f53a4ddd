/** Light, so that stage definitions may import it. */

/** The 43 English words that Jwalapuram, Joty and Shen (2020) count as pronouns. They leave out "theirs". */
export const PRONOUNS: readonly string[] = [
  'i me my mine myself',
  'we us our ours ourselves',
  'you your yours yourself yourselves',
  'he his him himself',
  'she her hers herself',
  'it its itself',
  'they them their themselves',
  'that this these those',
  'what whatever which whichever',
  'who whoever whom whomever whose',
].flatMap((family) => family.split(' '));

/** The `words` setting of a stage that looks for listed words. */
export const wordsSetting = {
  description: 'The words to look for, in any letter case. The default is 43 English pronouns.',
  type: 'array',
  items: { type: 'string', minLength: 1 },
  minItems: 1,
  default: PRONOUNS,
} as const;

/** An input that takes the place of the `words` setting. */
export const wordListInput = {
  description: 'A file with one word a line, used in place of the `words` setting.',
  kind: 'file',
  optional: true,
} as const;
