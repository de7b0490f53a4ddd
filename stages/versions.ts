/**
 * The versions of code that several stages share. A stage lists those that shape its outputs under `shared`, which
 * makes them part of its key: raise one whenever that code would give another result.
 */
export const versions = {
  /** io/: how files are read and written, and what white space is. */
  lines: 1,
  /** Corpus folders, and when two sentences or labels are the same. */
  corpus: 1,
  /** Tokenizing, detokenizing, abbreviations and sentence splitting. */
  tokenizer: 1,
  /** Subwords: BPE and SentencePiece. */
  bpe: 1,
  normalizer: 1,

  aligner: 1,
  /** Scores, their statistics and their tests. */
  metrics: 1,
  /** Word lists, and how their words are found. */
  pronouns: 1,

  random: 1,
  /** Architectures and the engine's operations. */
  networks: 1,
  /** Losses, the optimizer, the order of batches and the loop. */
  training: 1,
  /** Decoding, with how lines are batched and given their context. */
  search: 1,
  /** BERT and WordPiece. */
  classifier: 1,
  rewards: 1,
} as const;

/** The `shared` field of a stage that uses the named code. */
export function sharing(...names: (keyof typeof versions)[]): Record<string, number> {
  return Object.fromEntries(names.map((name) => [name, versions[name]]));
}
