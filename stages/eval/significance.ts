/** Compares two evaluations by their stored statistics. */
import { InputError, type JobOf, type Metrics, type SettingValues } from '../../runner/stage.js';
import type { significanceStage, testSettings } from './definitions.js';
import { corpusScore, pseudoValues, sentenceScore, totalsOf } from './metric.js';
import { approximateRandomization, type Pairing, pairedBootstrap, type Verdict } from './paired-tests.js';
import { readStatistics, type Statistics } from './statistics.js';

export type TestSettings = SettingValues<typeof testSettings>;

/** `name` is what errors call it. */
export interface Evaluation extends Statistics {
  readonly name: string;
}

export async function testSignificance({ inputs, settings }: JobOf<typeof significanceStage>): Promise<Metrics> {
  const read = async (path: string): Promise<Evaluation> => ({ name: path, ...(await readStatistics(path)) });
  return compareEvaluations(await read(inputs.baseline), await read(inputs.system), settings);
}

/** For each metric that both have: the scores, their difference and its p-value. */
export async function compareEvaluations(
  baseline: Evaluation,
  system: Evaluation,
  settings: TestSettings,
): Promise<Metrics> {
  const result: Metrics = {};
  const signatures: Record<string, string> = {};
  for (const [name, pairing] of pairingsOf(baseline, system)) {
    const { metric } = pairing;
    const [before, after] = [pairing.baseline, pairing.system].map((own) => corpusScore(metric, totalsOf(metric, own)));
    const [{ p, margin }, method] = await runTest(pairing, settings);
    result[name] = after;
    result[`${name}_baseline`] = before;
    result[`${name}_difference`] = after - before;
    result[`${name}_p`] = p;
    if (margin !== undefined) result[`${name}_margin`] = margin;
    // The test follows the number of references, as in sacreBLEU.
    signatures[name] = metric.signature.replace('|', `|${method}|`);
  }
  return { ...result, signatures };
}

/** Also returns the test's part of the signature. */
async function runTest(pairing: Pairing, { test, samples, seed }: TestSettings): Promise<[Verdict, string]> {
  if (test === 't-test') {
    const { pairedTTest } = await import('./t-test.js');
    const { metric } = pairing;
    // One label is only right or wrong, and the mean of that is accuracy, whichever F1 was asked for.
    const jackknife = metric.counts === 'labels';
    const [baseline, system] = [pairing.baseline, pairing.system].map((sentences) =>
      jackknife ? [...pseudoValues(metric, sentences)] : sentences.map((counts) => sentenceScore(metric, counts)),
    );
    return [{ p: pairedTTest(baseline, system) }, jackknife ? 't:jackknife' : 't:sentences'];
  }
  const sampling = { samples: samples ?? (test === 'bootstrap' ? 1000 : 10_000), seed };
  return test === 'bootstrap'
    ? [pairedBootstrap(pairing, sampling), `bs:${sampling.samples}|seed:${seed}`]
    : [approximateRandomization(pairing, sampling), `ar:${sampling.samples}|seed:${seed}`];
}

/** Refuses evaluations whose scores do not mean the same. */
function pairingsOf(baseline: Evaluation, system: Evaluation): [string, Pairing][] {
  const both = `${baseline.name} and ${system.name}`;
  const [first, second] = [baseline.sentences, system.sentences];
  if (first.length !== second.length) {
    throw new InputError(`${both} have ${first.length} and ${second.length} sentences. They need the same test set.`);
  }
  if (first.length < 2) throw new InputError(`${both} have fewer than the two sentences that a test needs.`);
  const names = Object.keys(system.metrics).filter((name) => name in baseline.metrics);
  if (names.length === 0) throw new InputError(`${both} have no metric in common.`);
  for (const name of names) {
    const [one, other] = [baseline.metrics[name].signature, system.metrics[name].signature];
    if (one !== other) throw new InputError(`${both} compute ${name} differently: ${one} and ${other}.`);
  }
  const row = first.findIndex((sentence, index) => sentence.reference !== second[index].reference);
  if (row >= 0) throw new InputError(`${both} were scored against different references, first on line ${row + 1}.`);

  return names.map((name) => {
    const metric = system.metrics[name];
    const [before, after] = [first, second].map((sentences) => sentences.map(({ counts }) => counts[metric.counts]));
    return [name, { metric, baseline: before, system: after }];
  });
}
