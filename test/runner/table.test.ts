import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { variantLabel } from '../../runner/expand/job.js';
import { hold, Rig } from './rig.js';
import { AWKWARD_LABELS, awkwardStudy } from './study.js';

const table = async (rig: Rig, ...args: string[]) => (await rig.expect(0, 'table', 'p.yaml', ...args)).stdout;
const refusal = async (rig: Rig, ...args: string[]) => (await rig.expect(2, 'table', 'p.yaml', ...args)).stderr;

/** The records of one metric, by variant. */
async function records(rig: Rig, ...args: string[]) {
  const { results } = JSON.parse(await table(rig, '--json', ...args));
  return Object.fromEntries(results.map((record) => [variantLabel(record.variant), record]));
}

function near(actual: number, expected: number): void {
  assert.ok(Math.abs(actual - expected) < 1e-6, `${actual} is not ${expected}`);
}

const GRID = `
  axes:
    test: {news: {level: 20}, talks: {level: 40}}
    loss: {none: {gain: 0}, margin: {gain: 2}}
    tokens: {all: {gain: 0}, pronouns: {gain: 1}}
    seed: [1, 2, 3]
  replicates: [seed]
  stages:
    score:
      inputs: {set: $(axes.test).txt}
      with:
        level: $axes.test.level
        gain: $axes.loss.gain
        more: {by: loss, cases: {none: 0}, else: $axes.tokens.gain}
        seed: $axes.seed
      run: |
        echo "{\\"bleu\\": $((level + seed + (gain + more) * (seed + 9)))}" > "$GRAFTLINE_METRICS"`;

test('a grid is averaged over seeds, and set against the baseline with all other axes equal', async (t) => {
  const rig = new Rig(GRID, { 'news.txt': 'a', 'talks.txt': 'b' });

  await t.test('before any run, every cell is missing and no store is made', async () => {
    assert.match(await table(rig), /news +none +- +0\/3 +missing\n/);
    assert.ok(!existsSync(rig.path('artifacts')));
  });

  await t.test('a run ends with the same means', async () => {
    assert.match((await rig.expect(0, 'run', 'p.yaml')).stdout, /talks +margin +pronouns +3 +75\.00 ± 4\.00\n/);
  });

  await t.test('the usual baseline is on the first axis that keeps the data', async () => {
    const found = await records(rig);
    const cell = found['test=talks,loss=margin,tokens=pronouns'];
    assert.deepEqual(cell.baseline, { test: 'talks', loss: 'none' });
    assert.deepEqual([cell.mean, cell.sd, cell.n, cell.difference, cell.test], [75, 4, 3, 33, 'replicates']);
    // The differences by seed are 30, 33 and 36, and Student's t with 2 degrees has a closed form.
    const statistic = 33 / Math.sqrt(3);
    near(cell.p, 1 - statistic / Math.sqrt(2 + statistic ** 2));
    near(cell.high, 33 + 4.30265273 * Math.sqrt(3));
    assert.equal(found['test=talks,loss=none'].difference, null);
    assert.match(await table(rig), /talks +margin +pronouns +3 +75\.00 ± 4\.00 +\+33\.00\*\*\n/);
  });

  await t.test('--against takes any axis, several, a replicate, or none', async () => {
    const byTokens = await records(rig, '--against', 'tokens=all');
    assert.equal(byTokens['test=news,loss=margin,tokens=pronouns'].difference, 11);
    assert.equal(byTokens['test=news,loss=none'].difference, null);
    const byMargin = await records(rig, '--against', 'loss=margin');
    assert.deepEqual(byMargin['test=news,loss=none'].baseline, { test: 'news', loss: 'margin', tokens: 'all' });
    const fixed = await records(rig, '--against', 'test=news,loss=none');
    assert.equal(fixed['test=talks,loss=margin,tokens=all'].difference, 42);
    assert.equal((await records(rig, '--against', 'seed=1'))['test=news,loss=none,seed=3'].difference, 2);
    assert.doesNotMatch(await table(rig, '--no-against'), /Δ/);
  });

  await t.test('--columns turns an axis sideways', async () => {
    const text = await table(rig, '--columns', 'test', '--digits', '1');
    assert.match(text, /test=news -+ +test=talks -+\n/);
    assert.match(text, /margin +all +3 +44\.0 ± 3\.0 +\+22\.0\*\* +64\.0 ± 3\.0 +\+22\.0\*\*\n/);
    assert.match(await table(rig, '--columns', 'seed', '--no-against'), /news +none +- +21 +22 +23\n/);
    assert.equal((await table(rig, '--columns', 'test', '--width', '50')).match(/^loss /gm).length, 2);
    const [first] = parse(await table(rig, '--columns', 'test', '--format', 'csv'), { bom: true, columns: true });
    assert.deepEqual([first.loss, first['test=news mean'], first['test=talks mean']], ['none', '22', '42']);
  });

  await t.test('mistakes in the call are explained', async () => {
    assert.match(await refusal(rig, '--against', 'loss=nome'), /did you mean "none"/);
    assert.match(await refusal(rig, '--against', 'none'), /write it as loss=none/);
    assert.match(await refusal(rig, '--columns', 'tset'), /did you mean "test"/);
    assert.match(await refusal(rig, '--metric', 'blue'), /did you mean "bleu"/);
    assert.match(await refusal(rig, '--against', 'loss=none', '--only', 'loss=margin'), /no variant in the table has/);
  });
});

test('no number that is not final is shown as a plain one', async (t) => {
  const rig = new Rig(`
    axes: {system: [old, new, broken, diverged], seed: [1, 2]}
    replicates: [seed]
    stages:
      train:
        <<: *steered
        with: {system: $axes.system, seed: $axes.seed}
        outputs: {out: out}
        run: |
          test $system$seed != broken2
          if test -e "$T/slow" -a $system$seed = new2; then ${hold('train')}; fi
          if test $system = diverged; then echo NaN; else echo $((\${#system} * seed + \${#system})); fi > "$out"
      score:
        inputs: {model: $train.out}
        with: {system: $axes.system}
        run: |
          echo "{\\"f1\\": $(cat "$model")}" > "$GRAFTLINE_METRICS"`);
  const states = async () => Object.values(await records(rig)).map(({ state }) => state);

  await t.test('failed and undefined', async () => {
    const { stdout } = await rig.expect(1, 'run', 'p.yaml', '--keep-going');
    for (const text of [stdout, await table(rig)]) {
      assert.match(text, /broken +1\/2 +\(12\.00\) 1\/2 failed/);
      assert.match(text, /diverged +0\/2 +undefined/);
      assert.match(text, /Failed: train\[system=broken,seed=2\] failed: exit code 1/);
    }
    const { mean, provisional, difference, n, planned } = (await records(rig))['system=broken'];
    assert.deepEqual([mean, provisional, difference, n, planned], [null, 12, null, 1, 2]);
    const rows = parse(await table(rig, '--format', 'csv'), { bom: true, columns: true });
    assert.deepEqual([rows[2].state, rows[2].mean, rows[2].provisional], ['failed', '', '12']);
  });

  await t.test('stale, from an edit further up', async () => {
    rig.edit('test $system$seed != broken2', 'true');
    assert.deepEqual(await states(), ['stale', 'stale', 'stale', 'stale']);
    for (const format of ['text', 'markdown', 'latex'])
      assert.match(await table(rig, '--format', format), /\(7\.50\) stale/);
    assert.match(await table(rig), /Stale: train\[system=old,seed=1\]: the command changed/);
  });

  await t.test('accepted, further up', async () => {
    await rig.expect(0, 'accept', 'p.yaml', 'train');
    assert.deepEqual(await states(), ['accepted', 'accepted', 'missing', 'undefined']);
    assert.match(
      await table(rig),
      /old +2 +7\.50 ± 2\.12†[\s\S]*† Not rerun: train\[system=old,seed=1\] was accepted by/,
    );
  });

  await t.test('running, while a run goes on', async () => {
    rig.edit('"$T/slow"', '"$T/slow.go"');
    rig.release('slow');
    const running = rig.start('run', 'p.yaml', '--only', 'system=new');
    await rig.reached('train');
    assert.match(await table(rig), /train\[system=new,seed=2\] is running now/);
    rig.release('train');
    assert.equal((await running).exitCode, 0);
    assert.deepEqual((await states()).slice(0, 2), ['stale', 'done']);
  });

  await t.test('a score outlives outputs that gc dropped', async () => {
    await rig.expect(0, 'gc', '--evict', 'train', '--yes');
    assert.equal((await records(rig))['system=new'].mean, 7.5);
  });
});

test("users' text stays text", async (t) => {
  const rig = awkwardStudy();
  await rig.run();

  await t.test('in JSON', async () => {
    const { results } = JSON.parse(await table(rig, '--format', 'json'));
    assert.deepEqual(
      results.map(({ variant }) => variant.my_label),
      AWKWARD_LABELS,
    );
  });

  await t.test('in CSV, where no text starts a formula and negative numbers stay numbers', async () => {
    const rows: Record<string, string>[] = parse(await table(rig, '--format', 'csv'), { bom: true, columns: true });
    assert.deepEqual(
      rows.slice(1, 4).map((row) => row.my_label),
      ['\'=HYPERLINK("x")', "'@sum;+1", '-2'],
    );
    assert.equal(rows[0].signature, "'+a|b_c");
    assert.ok(Number(rows[1].difference) < -8);
    for (const field of rows.flatMap(Object.values))
      assert.ok(!/^[-=+@]/.test(field) || Number.isFinite(Number(field)), field);
  });

  await t.test('in Markdown', async () => {
    const lines = (await table(rig, '--format', 'markdown')).split('\n').filter((line) => line.startsWith('|'));
    assert.equal(lines.length, AWKWARD_LABELS.length + 2);
    for (const line of lines) assert.match(line.replace(/\\./g, ''), /^(\|[^|<>*`[\]&$]*){4}\|$/);
    assert.ok(lines[7].includes('\\*bold\\* \\`code\\` \\| \\<b\\>\\&amp;\\</b\\> \\_it\\_'));
  });

  await t.test('in LaTeX', async () => {
    const text = (await table(rig, '--format', 'latex')).replaceAll('\\allowbreak{}', '');
    assert.ok(text.includes('{[}1em] 50\\% a\\_b \\& c\\#d'));
    assert.ok(text.includes('\\unicodetext{中文}{U+4E2D U+6587}'));
  });

  await t.test('on a terminal', async () => {
    const text = await table(rig);
    assert.doesNotMatch(text, /[^\P{Cc}\n]|\u202e/u);
    assert.equal(text.split('\n\n')[0].split('\n').length, AWKWARD_LABELS.length + 1);
  });
});

test("a user's stage can bring its own evidence, and one whose inspector fails still shows its scores", async () => {
  const module = `
    import { readFileSync } from 'node:fs';
    import { defineStage } from 'graftline';
    const hits = (path) => [...readFileSync(path, 'utf8')].map((mark) => 100 * Number(mark));
    export default defineStage({
      inputs: { marks: { kind: 'file' } },
      better: { accuracy: 'higher' },
      inspect: {
        async evidence({ inputs }) {
          if (process.env.BREAK) throw new Error('it broke');
          return { testSet: 'reviews', values: { accuracy: hits(inputs.marks) } };
        },
      },
      run: async ({ inputs }) => ({ accuracy: hits(inputs.marks).reduce((a, b) => a + b) / 100 }),
    });`;
  const rig = new Rig(
    `
    axes: {model: [a, b]}
    stages:
      score: {uses: ./score.ts, inputs: {marks: $(axes.model).txt}}`,
    { 'score.ts': module, 'a.txt': '0100'.repeat(25), 'b.txt': '1110'.repeat(25) },
  );
  await rig.run();
  const { difference, test, stars } = (await records(rig))['model=b'];
  assert.deepEqual([difference, test, stars], [50, 'sentences', '***']);
  assert.match(await table(rig, '--format', 'markdown'), /\| b +\| +\*\*75\*\* \|/);

  rig.env.BREAK = '1';
  const { stdout, stderr } = await rig.expect(0, 'table', 'p.yaml', '--against', 'model=a');
  assert.match(stdout, /b +75 +\+50\n[\s\S]*No test since/);
  assert.match(stderr, /warning: cannot read the statistics of score\[model=a\]: it broke/);
});

test('scores on other sentences, or with another signature, get no stars', async () => {
  const rig = new Rig(
    `
    axes: {set: [one, two], lowercase: [false, true]}
    stages:
      quality:
        uses: eval/translation
        inputs: {hypothesis: out.txt, reference: $(axes.set).txt}
        with: {metrics: [chrf], lowercase: $axes.lowercase}`,
    { 'out.txt': 'The cat\nA dog\nSo on\n', 'one.txt': 'the cat\na dog\nso on\n', 'two.txt': 'cats\ndogs\nmore\n' },
  );
  await rig.run();
  const bySet = (await records(rig, '--against', 'set=one'))['set=two,lowercase=false'];
  assert.deepEqual([bySet.p, bySet.note], [null, 'the two were scored on different sentences']);
  const byCase = (await records(rig))['set=one,lowercase=true'];
  assert.deepEqual([byCase.p, byCase.note], [null, 'the two have different signatures']);
  assert.match(
    await table(rig),
    /quality\.chrf \[set=one, lowercase=true\], \[set=two, lowercase=true\]: nrefs:1\|case:lc/,
  );
});

test('p-values are not averaged over seeds, though the differences are', async () => {
  const lines = (wrong: number) =>
    Array.from({ length: 30 }, (_, at) => `a b c ${at < wrong ? 'x' : 'd'} e ${at}\n`).join('');
  const rig = new Rig(
    `
    axes: {seed: [1, 2]}
    replicates: [seed]
    stages:
      test:
        uses: eval/compare
        inputs: {baseline: old.txt, hypothesis: $(axes.seed).txt, reference: right.txt}
        with: {metrics: [bleu], test: t-test}`,
    { 'right.txt': lines(0), 'old.txt': lines(10), '1.txt': lines(9), '2.txt': lines(6) },
  );
  const run = await rig.run();
  const [one, two] = [1, 2].map((seed) => run.job(`test[seed=${seed}]`).metrics);
  const [difference, p] = JSON.parse(await table(rig, '--json')).results;
  near(difference.mean, (one.bleu_difference + two.bleu_difference) / 2);
  assert.deepEqual([p.mean, p.sd, p.note], [null, null, `not averaged: from ${two.bleu_p} to ${one.bleu_p}`]);
  assert.match(await table(rig), /test\.bleu_p +2 +0\.043 to 0\.326\n[\s\S]*No mean for test\.bleu_p, but the least/);
  assert.match(await table(rig, '--columns', 'seed', '-m', 'bleu_p'), /0\.326 +0\.043$/);
});
