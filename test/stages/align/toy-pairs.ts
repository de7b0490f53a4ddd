import { Random } from '../../../stages/random.js';

export interface ToyPairs {
  source: string[];
  target: string[];
  /** The true links, in order. */
  gold: string[];
}

/** Two made-up languages with no word in common. The second swaps some neighbours and adds a particle. */
export function toyPairs(count: number, seed: number, vocabulary = 150): ToyPairs {
  const random = new Random(seed, 'pairs');
  const pairs: ToyPairs = { source: [], target: [], gold: [] };
  for (let row = 0; row < count; row++) {
    const words = Array.from({ length: 3 + random.below(12) }, () => Math.floor(vocabulary * random.float() ** 1.5));
    const order = [...words.keys()];
    for (let at = 0; at + 1 < order.length; at += 2) {
      if (random.float() < 0.3) order.splice(at, 2, at + 1, at);
    }
    if (random.float() < 0.5) order.splice(random.below(order.length), 0, -1);
    pairs.source.push(words.map((word) => `s${word}`).join(' '));
    pairs.target.push(order.map((at) => (at < 0 ? 'ne' : `t${words[at]}`)).join(' '));
    pairs.gold.push(words.map((_, at) => `${at}-${order.indexOf(at)}`).join(' '));
  }
  return pairs;
}
