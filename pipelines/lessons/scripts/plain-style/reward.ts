import { BANNED } from './banned.js';

interface Sample {
  readonly translation: string;
  readonly bleu: number;
}

/** A translation earns its sentence BLEU, but nothing if it has a banned word. */
export default function reward(samples: readonly Sample[]): number[] {
  return samples.map(({ translation, bleu }) => (BANNED.test(translation) ? 0 : bleu));
}
