/** `diff`, and what `report` puts in its file. test/browser/ opens that file. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { markedPair } from '../../runner/diff/words.js';
import { scratch } from '../stages/harness.js';
import { REPOSITORY, Rig } from './rig.js';
import { translationStudy, unpackReport } from './study.js';

async function report(rig: Rig, ...args: string[]): Promise<string> {
  await rig.expect(0, 'report', 'p.yaml', '-o', 'out/r.html', ...args);
  return rig.read('out/r.html');
}

test('a study of translations', async (t) => {
  const rig = translationStudy();
  const run = await rig.run();
  const diff = async (...args: string[]) => (await rig.expect(0, 'diff', 'p.yaml', ...args)).stdout;

  await t.test('table tests over sentences and seeds, and quotes each signature', async () => {
    const { stdout } = await rig.expect(0, 'table', 'p.yaml', '--metric', 'bleu,ter');
    assert.match(stdout, /\nmargin +all +2 +[\d.]+ ± [\d.]+ +\+[\d.]+\*+ +[\d.]+ ± [\d.]+ +-[\d.]+\*+\n/);
    assert.match(stdout, /\nranking +all +2 [^*\n]*\n/);
    assert.match(stdout, /both sentences .* and replicates[\s\S]*quality\.bleu: nrefs:1\|case:mixed/);
  });

  await t.test('diff gives the settings, the scores and the sentences that moved most', async () => {
    const found = JSON.parse(await diff('loss=none', 'loss=margin,tokens=pronouns', '--json', '--limit', '3'));
    assert.deepEqual([found.a, found.b], [{ loss: 'none' }, { loss: 'margin', tokens: 'pronouns' }]);
    assert.deepEqual(found.settings, [
      { stage: 'translate', name: 'help', a: '0', b: '0.2' },
      { stage: 'translate', name: 'tokens', a: null, b: 'pronouns' },
    ]);
    const [before, after] = ['loss=none', 'loss=margin,tokens=pronouns'].map((variant) => {
      const [first, second] = [1, 2].map((seed) => run.job(`quality[${variant},seed=${seed}]`).metrics.bleu);
      const lines = run.text(`quality[${variant},seed=1]`, 'sentences').trim().split('\n').slice(1);
      return { mean: (first + second) / 2, scores: lines.map((line) => Number(line.split(',')[1])) };
    });
    assert.equal(found.scores[0].b.difference, after.mean - before.mean);
    const gains = after.scores.map((score, row) => score - before.scores[row]);
    const [best] = found.sentences[0].gained;
    assert.equal(gains[best.line - 1], Math.max(...gains));
    assert.equal(found.sentences[0].gained.length, 3);
    assert.equal(best.context.source, rig.read('test.en').split('\n')[best.line - 1]);
    assert.equal(best.a.text, run.text('translate[loss=none,seed=1]', 'text').split('\n')[best.line - 1]);
  });

  await t.test('diff with one variant takes the baseline, and a fall in TER is a gain', async () => {
    const text = await diff('loss=margin', '--metric', 'ter');
    assert.match(text, /^A: loss=none\nB: loss=margin, tokens=all\n/);
    const [, from, to] = /gained most in ter\n +line \d+: ([\d.]+) -> ([\d.]+)/.exec(text) ?? [];
    assert.ok(Number(from) > Number(to));
    assert.match(text, /A +.*\[-.+-\].*\n +B +.*\{\+.+\+\}/);
  });

  await t.test('diff compares seeds too, and refuses what it cannot compare', async () => {
    assert.match(await diff('seed=1', 'seed=2'), /translate: seed +1 +2\n/);
    const refusal = async (...args: string[]) => (await rig.expect(2, 'diff', 'p.yaml', ...args)).stderr;
    assert.match(await refusal('loss=none'), /both are the same variant/);
    assert.match(await refusal('loss=ranking,tokens=pronouns'), /no job that was asked for has/);
    assert.match(await refusal('loss=margn'), /did you mean "margin"/);
  });

  await t.test('the report holds the sentences, curves, matrix and digests', async () => {
    const { data, parts, all } = unpackReport(await report(rig));
    assert.ok(all.includes(rig.read('test.hi').split('\n')[7]));
    assert.deepEqual(
      data.curves.map(({ stage, x, fields }) => [stage, x, fields]),
      [['translate', 'step', ['reward']]],
    );
    const [{ rows, counts }] = JSON.parse(parts.get(data.matrices[0].jobs[0].matrices.id));
    assert.deepEqual([rows.labels[1], counts[1]], ['she', [2, 0, 0, 0, 0]]);
    const digest = createHash('sha256').update(rig.read('test.en')).digest('hex');
    assert.ok(data.jobs[0].sources.some((file) => file.name === 'test.en' && file.digest === digest));
    assert.ok(!unpackReport(await report(rig, '--no-sentences')).all.includes('किताब'));
  });

  await t.test('the same results give the same bytes, wherever they lie', async () => {
    const first = await report(rig);
    assert.ok(!first.includes(REPOSITORY.slice(0, -1)));
    await rig.run();
    const moved = new Rig('');
    cpSync(rig.folder, moved.folder, { recursive: true, verbatimSymlinks: true });
    moved.env.TZ = 'Asia/Kolkata';
    assert.ok((await report(moved)) === first);
  });

  await t.test('it goes among the artifacts, and replaces no file of another kind', async () => {
    assert.match((await rig.expect(0, 'report', 'p.yaml')).stderr, /Wrote artifacts\/p\/report\.html/);
    assert.match((await rig.expect(2, 'report', 'p.yaml', '-o', 'p.yaml')).stderr, /is no \.html/);
    assert.equal((await rig.run()).ran.length, 0);
  });

  await t.test('without the translations, it has the scores and says what it lacks', async () => {
    await rig.expect(0, 'gc', '--evict', 'translate', '--yes');
    const { data } = unpackReport(await report(rig));
    assert.match(data.warnings[0], /the outputs of translate are no longer in the store/);
    assert.ok(data.jobs.every(({ state }) => state === 'done'));
  });
});

test('diff reaches variants that only a gather asks for', async () => {
  const rig = new Rig(`
    axes: {rate: [1, 5, 9]}
    stages:
      dev:
        with: {rate: $axes.rate}
        run: |
          echo "{\\"loss\\": $rate}" > "$GRAFTLINE_METRICS"
      summary: {inputs: {all: $dev.metrics@rate=*}, run: 'true'}`);
  await rig.run();
  assert.match(
    (await rig.expect(0, 'diff', 'p.yaml', 'rate=5')).stdout,
    /dev: rate +1 +5\n[\s\S]*dev\.loss +1 +1 +5 +\+4 /,
  );
});

test('a report holds no secret, and no path of the machine', async () => {
  const home = scratch();
  writeFileSync(`${home}/test.en`, 'one two\nthree four\n');
  const rig = new Rig(`
    axes: {way: [good, bad]}
    stages:
      translate:
        inputs: {source: ${home}/test.en}
        with: {way: $axes.way, models: ${home}/models/big, url: 'https://me:hunter2@example.org/a/b?key=hunter3'}
        untracked: [${home}]
        secrets: [TOKEN]
        outputs: {text: out}
        run: |
          test $way = good # or see /scratch/priyanka/notes/x.txt in /home/priyanka
          printf '%s\\n' "one $TOKEN" "three $models" | sed '/^x/d' > "$text" 2> /dev/null
          echo "{\\"folder\\": \\"$PWD\\"}" > "$GRAFTLINE_METRICS"
      quality:
        uses: eval/translation
        inputs: {hypothesis: $translate.text, reference: ${home}/test.en}`);
  Object.assign(rig.env, { TOKEN: 'swordfish-7', HOME: home });
  await rig.fail('--keep-going');
  const { all, data } = unpackReport(await report(rig));
  for (const leak of ['swordfish', 'hunter2', 'hunter3', 'priyanka', home.split('/').at(-1), rig.folder])
    assert.ok(!all.includes(leak), leak);
  assert.ok(all.includes('one ***') && all.includes('three ~/models/big'));
  assert.match(data.jobs[0].result.code.command, /sed '\/\^x\/d' > "\$text" 2> \/dev\/null/);
  assert.equal(data.jobs[0].sources[0].name, '…/test.en');
});

test('a secret too short to search for gets a warning, and spoils no label or digest', async () => {
  const rig = new Rig(`
    axes: {seed: [1, 21]}
    stages:
      use: {with: {seed: $axes.seed}, secrets: [OFFLINE], run: 'true'}`);
  rig.env.OFFLINE = '1';
  await rig.run();
  const { stderr } = await rig.expect(0, 'report', 'p.yaml', '-o', 'r.html');
  assert.match(stderr, /warning: .* not searched for OFFLINE/);
  const { jobs } = unpackReport(rig.read('r.html')).data;
  assert.deepEqual(jobs[1].variant, { seed: '21' });
  assert.match(jobs[1].result.key, /^[0-9a-f]{64}$/);
});

test('the marks of a difference keep both texts whole, and never part a letter from its vowel sign', () => {
  const text = fc.array(fc.constantFrom('कि', 'की', 'क', 'ताब', ' ', ' ', ',', 'it', '中文', '😀'), { maxLength: 20 });
  fc.assert(
    fc.property(text, text, (...sides) => {
      const texts = sides.map((side) => side.join(''));
      const pair = markedPair(texts[0], texts[1]);
      assert.deepEqual(
        pair.map((pieces) => pieces.map(({ text }) => text).join('')),
        texts,
      );
      for (const { text } of pair.flat()) assert.doesNotMatch(text, /^\p{M}/u);
    }),
    { seed: 1 },
  );
  const changed = markedPair('वह घर गया ।', 'वह घर गई ।').map((pieces) => pieces.filter(({ isChanged }) => isChanged));
  assert.deepEqual(
    changed.flat().map(({ text }) => text),
    ['गया', 'गई'],
  );
});
