/** Turns a stage's settings into BLEU, chrF, chrF++ and TER: what each is, and what it counts in a sentence. */
import type { SettingValues } from '../../runner/stage.js';
import { BLEU_WIDTH, bleuCounts, smoothValueOf } from './bleu.js';
import { CHARACTER_ORDERS, chrfCounts, chrfWidth, WORD_ORDERS } from './chrf.js';
import type { Counts } from './counts.js';
import type { translationSettings } from './definitions.js';
import { type Metric, signatureOf } from './metric.js';
import { type MetricsByName, referenceChecksum, type SentenceStatistics } from './statistics.js';
import { TER_WIDTH, terCounts } from './ter.js';

type TranslationSettings = SettingValues<typeof translationSettings>;

export interface ScoringSetup {
  readonly settings: TranslationSettings;
  readonly referenceCount: number;
}

interface CountingMetric extends Metric {
  count(hypothesis: string, references: readonly string[]): Counts;
}

export class TranslationMetrics {
  readonly metrics: MetricsByName;
  readonly #counting: CountingMetric[];

  constructor({ settings, referenceCount }: ScoringSetup) {
    const all = {
      bleu: bleuMetric(settings, referenceCount),
      chrf: chrfMetric(settings, referenceCount, false),
      'chrf++': chrfMetric(settings, referenceCount, true),
      ter: terMetric(referenceCount),
    };
    this.#counting = settings.metrics.map((name) => all[name]);
    this.metrics = Object.fromEntries(this.#counting.map(({ count: _, ...metric }) => [metric.counts, metric]));
  }

  /** `references` holds one array for each set of references. */
  measure(hypotheses: readonly string[], references: readonly (readonly string[])[]): SentenceStatistics[] {
    return hypotheses.map((hypothesis, row) => {
      const own = references.map((set) => set[row]);
      const counts: Record<string, Counts> = {};
      for (const metric of this.#counting) counts[metric.counts] = metric.count(hypothesis, own);
      return { reference: referenceChecksum(own), counts };
    });
  }
}

function bleuMetric(settings: TranslationSettings, nrefs: number): CountingMetric {
  const { lowercase, tokenizer, smooth } = settings;
  const smoothValue = smoothValueOf({ smooth, smoothValue: settings.smooth_value });
  const smoothing = smoothValue === undefined ? smooth : `${smooth}[${atLeastTwoDecimals(smoothValue)}]`;
  return {
    counts: 'bleu',
    width: BLEU_WIDTH,
    formula: { name: 'bleu', smooth, smoothValue },
    signature: signatureOf({ nrefs, case: lowercase ? 'lc' : 'mixed', eff: 'no', tok: tokenizer, smooth: smoothing }),
    count: (hypothesis, references) => bleuCounts(hypothesis, references, { lowercase, tokenizer }),
  };
}

function chrfMetric({ lowercase }: TranslationSettings, nrefs: number, words: boolean): CountingMetric {
  const orders = { nc: CHARACTER_ORDERS, nw: words ? WORD_ORDERS : 0 };
  return {
    counts: words ? 'chrf++' : 'chrf',
    width: chrfWidth({ words }),
    formula: { name: 'chrf' },
    signature: signatureOf({ nrefs, case: lowercase ? 'lc' : 'mixed', eff: 'yes', ...orders, space: 'no' }),
    count: (hypothesis, references) => chrfCounts(hypothesis, references, { lowercase, words }),
  };
}

function terMetric(nrefs: number): CountingMetric {
  return {
    counts: 'ter',
    width: TER_WIDTH,
    formula: { name: 'ter', references: nrefs },
    signature: signatureOf({ nrefs, case: 'lc', tok: 'tercom', norm: 'no', punct: 'yes', asian: 'no' }),
    count: terCounts,
  };
}

function atLeastTwoDecimals(value: number): string {
  return Number(value.toFixed(2)) === value ? value.toFixed(2) : String(value);
}
