/** `npm run bench -- report [--variants N] [--keep DIR]`: tables and the report of a large study, and its opening. */
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { formatSize } from '../../runner/units.js';
import { Random } from '../../stages/random.js';
import { launchChromium, openReport } from '../browser/chromium.js';
import { MAIN } from '../runner/rig.js';
import { NOISY_TRANSLATOR } from '../runner/study.js';
import { Bench } from './timing.js';

const SENTENCES = 3000;

/** Made-up words with a long tail, in sentences as long as those of news. */
function madeUpText(consonants: string, vowels: string): string {
  const random = new Random(1);
  const syllable = (): string => random.pick([...consonants]) + random.pick([...vowels]);
  const words = Array.from({ length: 20_000 }, () => Array.from({ length: 1 + random.below(3) }, syllable).join(''));
  const word = (): string => words[Math.floor(words.length ** random.float()) - 1];
  const sentence = (): string => Array.from({ length: 5 + random.below(36) }, word).join(' ');
  return `${Array.from({ length: SENTENCES }, sentence).join('\n')}\n`;
}

function writeStudy(folder: string, variants: number): void {
  const rates = Array.from({ length: Math.ceil(variants / 10) }, (_, at) => (0.2 + at / 1000).toFixed(3));
  const pipeline = `
axes:
  help: [${Array.from({ length: 10 }, (_, at) => at / 500)}]
  errors: [${rates}]
stages:
  translate:
    inputs: {source: test.en, answers: test.hi}
    with: {help: $axes.help, errors: $axes.errors}
    files: [noisy.awk]
    outputs: {text: out.hi}
    run: |
      state=$(echo $help $errors | cksum | cut -c1-8)
      awk -v errors=$errors -v help=$help -v state=$state -f noisy.awk "$answers" > "$text"
      seq 100 | awk -v e=$errors '{ printf "%s{\\"step\\": %d, \\"loss\\": %f}", (NR > 1 ? "," : "{\\"curve\\": ["), $1, 9 * e + 5 / $1 }
        END { print "]}" }' > "$GRAFTLINE_METRICS"
  quality:
    uses: eval/translation
    inputs: {hypothesis: $translate.text, reference: test.hi}
    with: {metrics: [bleu, chrf]}
`;
  writeFileSync(join(folder, 'p.yaml'), pipeline);
  writeFileSync(join(folder, 'noisy.awk'), NOISY_TRANSLATOR);
  writeFileSync(join(folder, 'test.en'), madeUpText('bdfghklmnprstvwz', 'aeiou'));
  writeFileSync(join(folder, 'test.hi'), madeUpText('कगचजतदनपबमयरलवसह', 'ािीुे'));
}

/** From asking for a new tab until every section and chart is drawn. */
async function timeOpening(path: string): Promise<void> {
  const browser = await launchChromium();
  const times: number[] = [];
  for (let run = 0; run < 5; run++) {
    const started = performance.now();
    const { page, faults } = await openReport(browser, path);
    times.push((performance.now() - started) / 1000);
    if (faults.length > 0) throw new Error(faults.join('\n'));
    await page.close();
  }
  console.log(
    `opening in Chromium ${browser.version()}: ${times.map((time) => time.toFixed(2)).join(', ')} s (target: 2 s)`,
  );
  await browser.close();
}

export async function bench(args: string[]): Promise<void> {
  const options = { variants: { type: 'string', default: '200' }, keep: { type: 'string' } } as const;
  const { variants, keep } = parseArgs({ args, options }).values;
  const folder = keep ? resolve(keep) : mkdtempSync(join(tmpdir(), 'graftline-bench-'));
  mkdirSync(folder, { recursive: true });
  try {
    writeStudy(folder, Number(variants));
    await execa(process.execPath, [MAIN, 'run', 'p.yaml'], { cwd: folder });
    console.log(
      `${variants} variants of ${SENTENCES} sentences; ${availableParallelism()} cores of ${cpus()[0].model}`,
    );
    for (const [name, ...rest] of [['table'], ['diff', 'help=0.01'], ['report', '-o', 'report.html']]) {
      const { seconds, megabytes } = await new Bench('', folder).measure([
        process.execPath,
        MAIN,
        name,
        'p.yaml',
        ...rest,
      ]);
      console.log(`${name}: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`);
    }
    console.log(`the file: ${formatSize(statSync(join(folder, 'report.html')).size)}`);
    await timeOpening(join(folder, 'report.html'));
  } finally {
    if (!keep) rmSync(folder, { recursive: true, force: true });
  }
}
