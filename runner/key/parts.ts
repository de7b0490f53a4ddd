/** The key: all that a job can see, as one record. Its layout is public, since stored results are found by it. */
import { canonicalJson, sha256 } from '../digest.js';
import type { Json } from '../stage.js';

type Texts = Readonly<Record<string, string>>;

/**
 * Left out on purpose: the stage's name, variant labels, where files lie, key order, comments, secrets, the site file,
 * and resources other than a command's GPUs.
 */
export interface KeyParts {
  /** Raised when the runner changes what a job sees, or how that is recorded here. */
  readonly format: 1;
  /** A command's text; or a built-in stage's name and versions; or a module's files and packages. */
  readonly code: Texts;
  readonly settings: Readonly<Record<string, Json>>;
  /** Fingerprint and extension by input. The entries of a gather or list follow it, as `name/entry`. */
  readonly inputs: Texts;
  /** Fingerprint by path in the job's folder. */
  readonly files: Texts;
  /** File name by output, ending in a slash for a folder that is made beforehand. */
  readonly outputs: Texts;
  readonly env: Texts;
  /** Fingerprint by name, for the programs that a command names from outside the system's folders. */
  readonly programs: Texts;
  /** The digest of each probe's output. */
  readonly tools: Texts;
  readonly gpus: number;
}

export function keyOf(parts: KeyParts): string {
  return sha256(canonicalJson(parts));
}
