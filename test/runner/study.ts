/** Small studies for the tests of tables, diffs and reports. Their text is made up on the spot. */
import { inflateSync } from 'node:zlib';
import type { PageData } from '../../runner/page/model.js';
import { Random } from '../../stages/random.js';
import { Rig } from './rig.js';

const ENGLISH = 'he she it they saw took gave found the a small old red book river house dog today again'.split(' ');
const HINDI = 'वह वे यह हम देखा लिया दिया मिली एक उस छोटी पुरानी लाल किताब नदी घर कुत्ता आज फिर'.split(' ');

/** Gets each word wrong with a chance of `errors`, which falls by `help`. */
export const NOISY_TRANSLATOR = `
{
  for (i = 1; i <= NF; i++) {
    state = (state * 16807 + 11) % 2147483647; chance = state / 2147483647
    if (chance < errors - help) $i = $(state % NF + 1) ending
  }
  print
}`;

/** Two losses and a baseline that has no `tokens`, with two seeds: Hindi sentences, a curve and two evaluations. */
export function translationStudy(extraLines: readonly string[] = []): Rig {
  const random = new Random(1);
  const rows = Array.from({ length: 120 }, () => Array.from({ length: 6 + random.below(6) }, () => random.below(19)));
  const text = (words: string[], stop: string): string =>
    [...rows.map((row) => row.map((at) => words[at]).join(' ') + stop), ...extraLines, ''].join('\n');
  return new Rig(
    `
    # Made-up sentences, and a <b>noisy</b> copy of their references.
    axes:
      loss: {none: {help: 0}, margin: {help: 0.2}, ranking: {help: 0.001}}
      tokens: [all, pronouns]
      seed: [1, 2]
    replicates: [seed]
    stages:
      translate:
        inputs: {source: test.en, answers: test.hi}
        with: {help: $axes.loss.help, seed: $axes.seed, tokens: {by: loss, cases: {none: null}, else: $axes.tokens}}
        files: [noisy.awk]
        outputs: {text: out.hi}
        run: |
          awk -v errors=0.3 -v help=$help -v state=$seed -v ending=ों -f noisy.awk "$answers" > "$text"
          echo "{\\"curve\\": [{\\"reward\\": $help, \\"step\\": 1}, {\\"reward\\": $seed, \\"step\\": 2}]}" > "$GRAFTLINE_METRICS"
      quality:
        uses: eval/translation
        inputs: {hypothesis: $translate.text, reference: test.hi}
        with: {metrics: [bleu, ter]}
      pronouns:
        uses: eval/pronouns
        inputs: {hypothesis: $translate.text, reference: test.hi}
        with: {words: [वह, वे, यह, हम]}
      errors:
        uses: data/mine
        inputs: {hypothesis: mined/hypothesis, reference: mined/reference, links: mined/links}
        with: {words: [he, she, it]}
    plans:
      all:
        vary: [{loss: '*'}, {loss: margin, tokens: '*'}]`,
    {
      'test.en': text(ENGLISH, '.'),
      'test.hi': text(HINDI, ' ।'),
      'noisy.awk': NOISY_TRANSLATOR,
      'mined/hypothesis': 'he saw it\nhe left\nhe came\n',
      'mined/reference': 'she saw it\nshe left\nhe came\n',
      'mined/links': '0-0 1-1 2-2\n0-0 1-1\n0-0 1-1\n',
    },
  );
}

/** Each is special to some format. */
export const AWKWARD_LABELS = [
  'plain',
  '=HYPERLINK("x")',
  '@sum;+1',
  '-2',
  '[1em] 50% a_b & c#d $5 {x} ~^\\',
  '*bold* `code` | <b>&amp;</b> _it_',
  '<img src=x onerror=alert(1)></script>',
  'हिन्दी 中文 Ελλάδα λ=0.5 Größe Łódź þę 😀',
  "it's -- a,b !` \u001b[31mred\nline\u202e",
];

/** A command's score for each awkward label and two seeds, under an awkward name. */
export function awkwardStudy(labels: readonly string[] = AWKWARD_LABELS): Rig {
  const values = labels.map((label, at) => `${JSON.stringify(label)}: {rank: ${at}}`);
  return new Rig(`
    axes:
      my_label: {${values.join(', ')}}
      seed: [1, 2]
    replicates: [seed]
    stages:
      my_score:
        with: {rank: $axes.my_label.rank, seed: $axes.seed}
        run: |
          echo "{\\"=f_1 & <i>%\\": $((10 - rank * 9)).$((seed * rank)), \\"signatures\\": {\\"=f_1 & <i>%\\": \\"+a|b_c\\"}}" > "$GRAFTLINE_METRICS"`);
}

/** All that a report holds, with its compressed parts opened. */
export function unpackReport(html: string): { data: PageData; parts: Map<number, string>; all: string } {
  const data = /<script type="application\/json" id="data">(.*)<\/script>/.exec(html)?.[1] ?? '';
  const packed = [...html.matchAll(/<script type="application\/octet-stream" id="part-(\d+)">(.*)<\/script>/g)];
  const parts = new Map(
    packed.map(([, id, part]) => [Number(id), inflateSync(Buffer.from(part, 'base64')).toString()]),
  );
  return { data: JSON.parse(data), parts, all: [html, ...parts.values()].join('\n') };
}
