/** Made-up references, and translations of them that are wrong in a chosen measure. */
import { Random } from '../../../stages/random.js';

const WORDS = (
  'he she it they we you I him her the a of and to in that is was not with cat dog house tree river stone window ' +
  'sees likes takes finds old small green quickly today , .'
).split(' ');

export function madeUpLines(count: number, seed: number, words: readonly string[] = WORDS, maxLength = 20): string[] {
  const random = new Random(seed, 'lines');
  const line = (): string => Array.from({ length: 1 + random.below(maxLength) }, () => random.pick(words)).join(' ');
  return Array.from({ length: count }, line);
}

/** Drops, replaces or doubles about `rate` of the words, and moves a phrase in about that share of the lines. */
export function withErrors(lines: readonly string[], rate: number, seed: number, words = WORDS): string[] {
  const random = new Random(seed, 'errors');
  return lines.map((line) => {
    const changed = line
      .split(' ')
      .flatMap((word) => (random.float() < rate ? random.pick([[], [random.pick(words)], [word, word]]) : word));
    while (random.float() < rate) {
      const phrase = changed.splice(random.below(changed.length + 1), 1 + random.below(12));
      changed.splice(random.below(changed.length + 1), 0, ...phrase);
    }
    return changed.join(' ');
  });
}
