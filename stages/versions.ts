/**
 * The versions of code that several stages share. A stage lists those that shape its outputs under `shared`, which
 * makes them part of its key: raise one whenever that code would give another result.
 */
export const versions = {
  lines: 1,
  corpus: 1,
  tokenizer: 1,
  bpe: 1,
  normalizer: 1,

  aligner: 1,
  metrics: 1,
  pronouns: 1,

  random: 1,
  networks: 1,
  training: 1,
  search: 1,
  classifier: 1,
  rewards: 1,
} as const;

/** The `shared` field of a stage that uses the named code. */
export function sharing(...names: (keyof typeof versions)[]): Record<string, number> {
  return Object.fromEntries(names.map((name) => [name, versions[name]]));
}
