import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { Ajv } from 'ajv';
import Sqlite from 'better-sqlite3';
import { parse } from 'yaml';
import { pipelineSchema } from '../../runner/read/schema.js';
import { builtInStages } from '../../stages/index.js';
import { damage, hold, REPOSITORY, Rig, until } from './rig.js';

const CHAIN = `
  params: {word: one}
  stages:
    first:
      with: {word: $params.word}
      files: [say.sh]
      outputs: {out: first.txt}
      run: bash say.sh > "$out"
    second: {inputs: {x: $first.out}, outputs: {out: second.txt}, run: cat "$x" "$x" > "$out"}`;

const chain = (): Rig => new Rig(CHAIN, { 'say.sh': 'echo "$word"; echo "said $word" >&2' });

test('accept keeps a result after an edit of code, and marks it', async () => {
  const rig = chain();
  await rig.run();
  rig.edit('echo "$word"', 'echo  "$word"', 'say.sh');
  rig.edit('cat "$x"', 'cat  "$x"');
  assert.match((await rig.expect(2, 'accept', 'p.yaml', 'second')).stderr, /run or accept that first/);
  assert.match(
    (await rig.expect(0, 'accept', 'p.yaml', 'first', 'second')).stdout,
    /accepted first: say\.sh changed\naccepted second/,
  );
  rmSync(rig.path('artifacts/.store/cache.db'));
  await rig.expect(0, 'gc', '--yes');
  const report = await rig.run();
  assert.deepEqual(
    [report.ran, report.text('first'), report.job('first').accepted?.changes],
    [[], 'one\n', ['say.sh changed']],
  );
  assert.equal((await rig.run('--force', 'first')).job('first').accepted, undefined);
});

test('accept refuses changed settings or data, and a stage that never ran', async () => {
  const rig = chain();
  assert.match((await rig.expect(2, 'accept', 'p.yaml', 'first')).stderr, /no earlier result/);
  await rig.run();
  rig.edit('word: one', 'word: two');
  assert.match((await rig.expect(2, 'accept', 'p.yaml', 'first')).stderr, /word one -> two\. Only edits of code/);
  await rig.run('first');
  assert.match((await rig.expect(2, 'accept', 'p.yaml', 'second')).stderr, /first\.out changed/);
});

test('logs prints finished jobs, and follows a running one to its end', async () => {
  const rig = new Rig(
    `axes: {n: [1, 2]}\nstages: {a: {<<: *steered, with: {n: $axes.n}, run: 'echo early $n; ${hold('a')}; echo late'}}`,
  );
  assert.match((await rig.expect(2, 'logs', 'p.yaml', 'a')).stderr, /no log of "a"/);
  const running = rig.run('--jobs', '2');
  await rig.reached('a', 2);
  const following = rig.start('logs', 'p.yaml', 'a', '--only', 'n=2', '--follow');
  let seen = false;
  following.stdout.once('data', () => {
    seen = true;
  });
  await until(() => seen, 'the first line');
  rig.release('a');
  await running;
  assert.equal((await following).stdout, 'early 2\nlate');
  assert.equal(
    (await rig.expect(0, 'logs', 'p.yaml', 'a')).stdout,
    '==> a[n=1] <==\nearly 1\nlate\n==> a[n=2] <==\nearly 2\nlate',
  );
});

test("graph needs no data, and users' labels stay text in each format", async () => {
  const rig = new Rig(`
    axes: {n: ['"]<b>', 2]}
    stages:
      a: {inputs: {x: missing.txt}, with: {n: $axes.n}, run: 'true'}
      end: {inputs: {x: $a.metrics@n=*}, run: 'true'}`);
  const graph = async (...args: string[]) => (await rig.expect(0, 'graph', 'p.yaml', ...args)).stdout;
  assert.match(await graph(), /^a +\(command, 2 jobs by n\)\nend +\(command\) +<- a$/);
  assert.match(
    await graph('--format', 'mermaid', '--variants'),
    /n0\["a\[n=#34;\]#60;b#62;\]<br>command"\][\s\S]*n0 --> n2\n {2}n1 --> n2/,
  );
  assert.match(
    await graph('--format', 'dot', '--variants'),
    /n0 \[label="a\[n=\\"\]<b>\]\\ncommand"\][\s\S]*n1 -> n2\n\}/,
  );
});

test('history lists runs, and for one of them each job with its reason', async () => {
  const rig = chain();
  await rig.run();
  await rig.run('--set', 'word=two');
  const { runs } = JSON.parse((await rig.expect(0, 'history', 'p.yaml', '--json')).stdout);
  assert.deepEqual(
    runs.map((run: { id: number; outcome: string }) => [run.id, run.outcome]),
    [
      [2, 'succeeded'],
      [1, 'succeeded'],
    ],
  );
  assert.match(
    (await rig.expect(0, 'history', '--run', '2')).stdout,
    /--set word=two[\s\S]*ran +first .* word one -> two/,
  );
  assert.equal((await rig.expect(0, 'logs', 'p.yaml', 'first', '--set', 'word=one')).stdout, 'said one');
});

test("gc previews by stage and size, and spares every pipeline's latest results", async () => {
  const rig = chain();
  const other = chain();
  other.env.GRAFTLINE_ARTIFACTS = rig.path('artifacts');
  const shared = await other.run();
  const old = await rig.run('--set', 'word=old');
  await rig.run('--set', 'word=new');
  assert.match((await rig.expect(0, 'gc')).stdout, /first +old results +1 +13 B[\s\S]*Nothing was removed/);
  assert.match((await rig.expect(0, 'gc', '--yes', '--keep-recent', '1h')).stdout, /Nothing to remove/);
  assert.equal(old.text('first'), 'old\n');
  await rig.expect(0, 'gc', '--yes');
  assert.ok(!existsSync(old.job('first').outputs.out));
  const objects = readdirSync(rig.path('artifacts/.store/objects'), { recursive: true }).filter((name) =>
    name.includes('/'),
  );
  assert.equal(objects.length, 4);
  assert.deepEqual([(await other.run()).ran, (await rig.run('--set', 'word=new')).ran], [[], []]);
  await rig.expect(0, 'gc', '--yes', '--forget', other.path('p.yaml'));
  assert.ok(!existsSync(shared.job('first').outputs.out));
});

test("gc keeps a failed job's checkpoint until the job moves on, and a renamed stage's folder goes", async () => {
  const rig = new Rig(`stages: {a: {run: touch "$GRAFTLINE_CHECKPOINT/x"; exit 1}}`);
  await rig.fail();
  await rig.expect(0, 'gc', '--yes');
  assert.equal(readdirSync(rig.path('artifacts/.store/work')).length, 1);
  rig.setPipeline(`stages: {b: {run: 'true'}}`);
  await rig.run();
  await rig.expect(0, 'gc', '--yes');
  assert.deepEqual(
    [readdirSync(rig.path('artifacts/.store/work')), readdirSync(rig.path('artifacts/p'))],
    [[], ['.pipeline', 'b']],
  );
});

test('evicted outputs keep what follows them cached, and come back when needed', async () => {
  const rig = chain();
  const { outputs } = (await rig.run()).job('first');
  await rig.expect(0, 'gc', '--yes', '--evict', 'first');
  assert.ok(!existsSync(outputs.out));
  const shown = () => readdirSync(rig.path('artifacts/p/first/default')).sort();
  assert.deepEqual(shown(), ['job.json', 'job.log']);
  await rig.expect(0, 'verify');
  const report = await rig.run();
  assert.deepEqual([report.ran, report.job('first').outputs, report.text('second')], [[], {}, 'one\none\n']);
  rig.edit('cat "$x" "$x"', 'cat "$x"');
  assert.deepEqual((await rig.run()).ran, ['first', 'second']);
  assert.equal(shown().length, 3);
});

test('verify finds damage that file times hide, and repairs what it can', async () => {
  const rig = chain();
  const report = await rig.run();
  rmSync(rig.path('artifacts/.store/cache.db'));
  assert.match((await rig.expect(0, 'verify')).stdout, /rebuilt from the manifests\nChecked 2 results: all are sound/);
  const path = report.job('first').outputs.out;
  const manifest = `${dirname(report.job('second').outputs.out)}.json`;
  const sound = readFileSync(manifest, 'utf8');
  damage(manifest, '{}');
  damage(path, 'owt\n');
  // As a failing disk would leave it: the recorded stamp still fits.
  const { size, mtimeNs, ctimeNs, dev, ino } = statSync(path, { bigint: true });
  const database = new Sqlite(rig.path('artifacts/.store/cache.db'));
  assert.equal(
    database
      .prepare('UPDATE stamps SET stamp = ? WHERE inode = ?')
      .run(`${size}:${mtimeNs}:${ctimeNs}`, `${dev}:${ino}`).changes,
    1,
  );
  database.close();
  assert.match((await rig.expect(1, 'verify')).stdout, /manifest was written again\ndamaged +first .*"out" is damaged/);
  assert.equal(readFileSync(manifest, 'utf8'), sound);
  assert.deepEqual((await rig.run()).ran, ['first']);
  await rig.expect(0, 'verify');
});

test('doctor checks the machine and the site file', async () => {
  const rig = chain();
  assert.match((await rig.expect(0, 'doctor')).stdout, /bash +\d[\s\S]*capacity +\d+ core[\s\S]*engine +\S/);
  rig.write('graftline.site.yaml', 'prelude: conda-is-not-here activate');
  assert.match((await rig.expect(1, 'doctor')).stdout, /PROBLEM: the prelude .* fails: .*conda-is-not-here/);
});

test('setup exits with 1 and the cause when the engine cannot be built', async () => {
  const rig = chain();
  Object.assign(rig.env, { GRAFTLINE_CACHE: rig.path('cache'), CXX: rig.path('no-compiler') });
  assert.match((await rig.expect(1, 'setup')).stderr, /the engine was not installed: .*no-compiler/);
});

test("the schema takes every pipeline of the repository, and knows each stage's settings", async () => {
  const schema = JSON.parse((await chain().expect(0, 'schema')).stdout);
  assert.deepEqual(schema, JSON.parse(JSON.stringify(pipelineSchema(builtInStages))));
  const validate = new Ajv({ strict: false, code: { optimize: false }, inlineRefs: false }).compile(schema);
  const files = readdirSync(`${REPOSITORY}pipelines`, { recursive: true }).filter((name) =>
    /(?<!site)\.yaml$/.test(String(name)),
  );
  assert.ok(files.length > 5);
  for (const name of files) {
    assert.ok(
      validate(parse(readFileSync(`${REPOSITORY}pipelines/${name}`, 'utf8'))),
      `${name}: ${JSON.stringify(validate.errors)}`,
    );
  }
  const best = (settings: object) => validate({ stages: { a: { uses: 'select/best', with: settings } } });
  assert.deepEqual([{ prefer: 'lowest' }, { prefer: '$axes.x' }, { prefer: 'low' }, { metrik: 'x' }].map(best), [
    true,
    true,
    false,
    false,
  ]);
});
