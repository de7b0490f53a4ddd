/** Rewards. Equation numbers are those of Kumari, Chennabasavraj, Garera and Ekbal (2021). */
import { InputError, type SettingValues } from '../../runner/stage.js';
import { Predictor } from '../classifier/predictor.js';
import { labelsFileOf, normalizeLabel } from '../corpus/labels.js';
import type { Backend } from '../engine/graph.js';
import type { Examples } from './examples.js';
import type { OwnReward } from './own-reward.js';
import { sentenceBleu } from './sentence-bleu.js';
import type { rewardSettings } from './settings.js';

/** The reward of each sample, as a translation of the pair in the same place of `rows`. */
export type Judge = (samples: readonly number[][], rows: readonly number[]) => Promise<number[]>;

export type RewardSettings = SettingValues<typeof rewardSettings>;

export interface RewardJob {
  readonly inputs: { readonly classifier: string | undefined; readonly module: string | undefined };
  readonly settings: RewardSettings;
}

/** Equation 6, whose `factor` of 2 makes it twice a weighted harmonic mean. */
export function harmonic(
  bleu: number,
  classifier: number,
  { beta, factor }: Pick<RewardSettings, 'beta' | 'factor'>,
): number {
  const product = bleu * classifier;
  return product === 0 ? 0 : ((1 + beta ** 2) * factor * product) / (beta ** 2 * bleu + classifier);
}

/** Each pair's place among the classifier's labels. */
async function goldClasses(examples: Examples, known: readonly string[]): Promise<number[]> {
  const path = labelsFileOf(examples.folder);
  const { labels = [] } = await examples.text();
  const classes = labels.map((label) => known.indexOf(normalizeLabel(label)));
  const row = classes.indexOf(-1);
  if (row < 0) return classes;
  const place = `${path}:${examples.lines()[row]}`;
  throw new InputError(
    `${place}: the classifier knows ${known.join(', ')}, but not "${labels[row]}". corpus/filter drops pairs by label.`,
  );
}

export class Reward {
  private constructor(
    private readonly settings: RewardSettings,
    private readonly predictor?: Predictor,
    private readonly own?: OwnReward,
  ) {}

  static async open({ inputs, settings }: RewardJob, engine: Backend): Promise<Reward> {
    const { reward, entry } = settings;
    const own =
      reward === 'module'
        ? await (await import('./own-reward.js')).loadOwnReward(inputs.module as string, entry)
        : undefined;
    const classifier = reward === 'bleu' ? undefined : inputs.classifier;
    return new Reward(settings, classifier === undefined ? undefined : await Predictor.open(classifier, engine), own);
  }

  async judgeOf(examples: Examples): Promise<Judge> {
    const { settings, predictor, own } = this;
    const bleusOf = (samples: readonly number[][], rows: readonly number[]): number[] =>
      samples.map((sample, i) => sentenceBleu(sample, Array.from(examples.pairs.target.at(rows[i]))));
    if (settings.reward === 'bleu') return async (samples, rows) => bleusOf(samples, rows);

    const { source, target, labels } = await examples.text();
    const gold = predictor ? await goldClasses(examples, predictor.labels) : [];
    return async (samples, rows) => {
      const translations = samples.map((sample) => examples.translationOf(sample));
      // Equation 5, where the gold distribution has all its weight on one class.
      const shares = predictor?.probabilities(translations).map((all, i) => all[gold[rows[i]]]) ?? [];
      if (settings.reward === 'classifier') return shares;
      const bleus = bleusOf(samples, rows);
      if (!own) return bleus.map((bleu, i) => harmonic(bleu, shares[i], settings));
      return own(
        rows.map((row, i) => ({
          source: source[row],
          reference: target[row],
          translation: translations[i],
          label: labels?.[row],
          bleu: bleus[i],
          classifier: shares[i],
        })),
      );
    };
  }

  [Symbol.dispose](): void {
    this.predictor?.[Symbol.dispose]();
  }
}
