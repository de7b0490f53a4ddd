/** The rows of the text benchmark that time alignment and scoring. */
import { writeFileSync } from 'node:fs';
import { writeLines } from '../../stages/io/lines.js';
import { fastAlignInput, fastAlignMissing, goldTask } from '../compare/fast-align.js';
import { peerProgram } from '../compare/peers.js';
import { runStage } from '../stages/harness.js';
import type { Bench, Command, Row } from './timing.js';

const WMT22 = 'wmt22-systems-de-en/test';
/** These take under a second, so one run says little. */
const SHORT_REPEATS = 7;

/** With the options that its authors recommend. It uses every core. */
const FAST_ALIGN = `
fast_align -i pairs -d -o -v > forward
fast_align -i pairs -d -o -v -r > reverse
atools -i forward -j reverse -c grow-diag-final-and > theirs`;

async function sacrebleu(...args: string[]): Promise<{ name: string; command: Command }> {
  return { name: 'sacreBLEU', command: [await peerProgram('sacrebleu'), ...args] };
}

async function align(bench: Bench): Promise<void> {
  const { source, target, gold, settings } = goldTask(bench.data);
  const inputs = { source: bench.path('source'), target: bench.path('target') };
  await writeLines(inputs.source, source);
  await writeLines(inputs.target, target);
  writeFileSync(bench.path('pairs'), fastAlignInput(source, target));
  const aer = async (name: string): Promise<string> => {
    const { metrics } = await runStage('eval/alignment', { links: bench.path(name), gold }, settings);
    return Number(metrics.aer).toFixed(2);
  };
  await bench.compare({
    work: 'Align both ways and symmetrize',
    ours: bench.stage('align/words', inputs, 'ours'),
    peer: fastAlignMissing ? undefined : { name: 'fast_align', command: ['sh', '-ec', FAST_ALIGN] },
    target: 3,
    repeats: 1,
    note: async () => `AER ${await aer('ours/links')}; ${fastAlignMissing || `fast_align's ${await aer('theirs')}`}`,
  });
}

async function metrics(bench: Bench): Promise<void> {
  const flags = { bleu: ['bleu'], chrf: ['chrf'], 'chrf++': ['chrf', '--chrf-word-order', '2'], ter: ['ter'] };
  for (const times of [1, 10]) {
    const hypothesis = bench.plain('hypothesis', [`${WMT22}.sys.PROMT`], times);
    const reference = bench.plain('reference', [`${WMT22}.en`], times);
    for (const [name, own] of Object.entries(flags)) {
      await bench.compare({
        work: times === 1 ? name : `${name}, ten times the text`,
        ours: bench.stage('eval/translation', { hypothesis, reference, metrics: name }, 'ours'),
        peer: await sacrebleu(reference, '-i', hypothesis, '-m', ...own),
        target: name === 'ter' ? 5 : times === 1 ? 1 : 2,
        repeats: times === 1 ? SHORT_REPEATS : name === 'ter' ? 1 : 3,
      });
    }
  }
}

async function significance(bench: Bench): Promise<void> {
  const baseline = bench.plain('baseline', [`${WMT22}.sys.Online-B`]);
  const hypothesis = bench.plain('hypothesis', [`${WMT22}.sys.JDExploreAcademy`]);
  const reference = bench.plain('reference', [`${WMT22}.en`]);
  for (const [test, flag] of Object.entries({ bootstrap: '--paired-bs', randomization: '--paired-ar' })) {
    await bench.compare({
      work: `Score two systems by BLEU, and test by ${test}`,
      ours: bench.stage('eval/compare', { baseline, hypothesis, reference, metrics: 'bleu', test }, 'ours'),
      peer: await sacrebleu(reference, '-i', baseline, hypothesis, '-m', 'bleu', flag),
      target: 2,
      repeats: SHORT_REPEATS,
    });
  }
}

export const scoreRows: readonly Row[] = [
  { name: 'align', run: align },
  { name: 'metrics', run: metrics },
  { name: 'significance', run: significance },
];
