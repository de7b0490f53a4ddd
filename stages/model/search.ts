/** Beam search over a batch of sentences. A beam of 1 is greedy search. */
import { END } from './vocabulary.js';

/** For each hypothesis in turn, its `count` likeliest next tokens, best first. */
export interface Candidates {
  readonly count: number;
  readonly tokens: ArrayLike<number>;
  readonly probabilities: ArrayLike<number>;
}

/** A model that decodes one position at a time. */
export interface Stepper {
  /** Begins with one empty hypothesis for each source. */
  start(sources: readonly ArrayLike<number>[]): Candidates;
  /** Each sentence now has `beams` hypotheses: hypothesis `parents[i]` of the last step, followed by `tokens[i]`. */
  advance(tokens: readonly number[], parents: readonly number[], beams: number, position: number): Candidates;
  /** Keeps only these of the present sentences. */
  narrow(sentences: readonly number[]): void;
}

export interface SearchSettings {
  readonly beam: number;
  /** Finished hypotheses are ranked by log-probability / length ^ length_penalty. */
  readonly length_penalty: number;
  /** The most tokens in an output, END included. Default: `lengthLimit`. */
  readonly limit?: number;
  /**
   * Whether to go on while a live hypothesis scores better than the worst of the `beam` best finished ones, as the
   * transformers library does, and not only while it scores better than the best.
   */
  readonly isPatient?: boolean;
}

interface Hypothesis {
  readonly token: number;
  readonly earlier?: Hypothesis;
  /** The place of `earlier` among the hypotheses of the step that proposed this one. */
  readonly parent: number;
  readonly logProbability: number;
}

/** Ends a model that repeats itself for ever. */
export function lengthLimit(sourceLength: number): number {
  return 3 * sourceLength + 10;
}

/** The search for one sentence. */
class Beam {
  live: Hypothesis[] = [{ token: END, parent: 0, logProbability: 0 }];
  done = false;
  #best?: Hypothesis;
  /** The scores of the finished hypotheses, best first. */
  readonly #scores: number[] = [];

  constructor(
    private readonly settings: SearchSettings,
    private readonly limit: number,
  ) {}

  /** Takes the candidates for this sentence's hypotheses, which start at `firstRow`. `length` counts the new token. */
  extend({ count, tokens, probabilities }: Candidates, firstRow: number, length: number): void {
    const { beam, length_penalty, isPatient } = this.settings;
    const proposed: Hypothesis[] = [];
    for (const [i, earlier] of this.live.entries()) {
      const parent = firstRow + i;
      for (let k = parent * count; k < (parent + 1) * count && probabilities[k] > 0; k++) {
        const logProbability = earlier.logProbability + Math.log(probabilities[k]);
        proposed.push({ token: tokens[k], earlier, parent, logProbability });
      }
    }
    proposed.sort((a, b) => b.logProbability - a.logProbability);
    const scoreOf = (hypothesis: Hypothesis): number => hypothesis.logProbability / length ** length_penalty;

    for (const hypothesis of proposed.slice(0, beam)) {
      if (hypothesis.token !== END && length < this.limit) continue;
      if (!this.#best || scoreOf(hypothesis) > this.#scores[0]) this.#best = hypothesis;
      this.#scores.push(scoreOf(hypothesis));
      this.#scores.sort((a, b) => b - a);
    }
    this.live = proposed.filter(({ token }) => token !== END).slice(0, beam);
    // A full beam of poor, short endings must not cut off a better hypothesis that is still growing.
    const toBeat = this.#scores[isPatient ? beam - 1 : 0];
    const settled = this.#scores.length >= beam && (this.live.length === 0 || scoreOf(this.live[0]) <= toBeat);
    this.done = settled || length >= this.limit || this.live.length === 0;
  }

  /** Without END. */
  get result(): number[] {
    const tokens: number[] = [];
    for (let at = this.#best; at?.earlier; at = at.earlier) if (at.token !== END) tokens.push(at.token);
    return tokens.reverse();
  }
}

/** Dropping finished sentences copies the memory of the others, so it waits until this share have finished. */
const DROP_SHARE = 0.2;

export function search(model: Stepper, sources: readonly ArrayLike<number>[], settings: SearchSettings): number[][] {
  const beams = sources.map((source) => new Beam(settings, settings.limit ?? lengthLimit(source.length)));
  let present = beams;
  let candidates = model.start(sources);
  for (let length = 1; ; length++) {
    const rows = length === 1 ? 1 : settings.beam;
    for (const [i, beam] of present.entries()) if (!beam.done) beam.extend(candidates, i * rows, length);
    const open = [...present.keys()].filter((i) => !present[i].done);
    if (open.length === 0) return beams.map((beam) => beam.result);
    if (open.length <= (1 - DROP_SHARE) * present.length) {
      model.narrow(open);
      present = open.map((i) => present[i]);
    }
    const tokens: number[] = [];
    const parents: number[] = [];
    for (const beam of present) {
      for (let i = 0; i < settings.beam; i++) {
        // Rows that hold no hypothesis are filled with anything, and their candidates are never read.
        const hypothesis = beam.done ? undefined : beam.live[i];
        tokens.push(hypothesis?.token ?? END);
        parents.push(hypothesis?.parent ?? 0);
      }
    }
    candidates = model.advance(tokens, parents, settings.beam, length);
  }
}
