import assert from 'node:assert/strict';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { COPY_UP_TO } from '../../runner/execute/supplies.js';
import { outsidePathsIn } from '../../runner/expand/outside.js';
import { loadProject } from '../../runner/project.js';
import { Surveyor } from '../../runner/schedule/survey.js';
import { Layout } from '../../runner/store/layout.js';
import { withStore } from '../../runner/store/store.js';
import { damage, hold, Rig } from './rig.js';

const CHAIN = `
  stages:
    first:
      inputs: {text: train.de}
      with: {learning_rate: 0.001}
      files: [lib/]
      env: {MODE: a}
      outputs: {out: first.txt}
      run: head -c 1 "$text" > "$out"
    second:
      inputs: {text: $first.out}
      outputs: {out: second.txt}
      run: cat "$text" "$text" > "$out"`;

const chain = (): Rig => new Rig(CHAIN, { 'train.de': 'ab', 'lib/tool.py': '1' });

async function keyOfFirst(rig: Rig) {
  const project = await loadProject({ file: rig.path('p.yaml') });
  const survey = await withStore(new Layout(rig.path('artifacts')), 'read', (store) =>
    new Surveyor(project, store).survey(),
  );
  return survey.get(project.jobs[0])?.keyed?.key;
}

test('keys are pinned, since stored results are found by them', async () => {
  assert.equal(await keyOfFirst(chain()), '50a803c9991ba213cf60f596b67508745834d4040e19fc12c71e92a9eb988dde');
});

const EDITS: Record<string, (rig: Rig) => void> = {
  'the command': (rig) => rig.edit('-c 1', '-c 2'),
  'the spelling of a number': (rig) => rig.edit('0.001', '1e-3'),
  "an input's name": (rig) => rig.edit('{text: train.de}', '{words: train.de}'),
  "an input's bytes": (rig) => rig.write('train.de', 'ac'),
  "an input's extension": (rig) => [rig.write('train.gz', 'ab'), rig.edit('train.de', 'train.gz')],
  'an executable bit': (rig) => chmodSync(rig.path('lib/tool.py'), 0o755),
  'a new file among the code': (rig) => rig.write('lib/deep/more.py', ''),
  "an output's name": (rig) => rig.edit('first.txt', 'one.txt'),
  env: (rig) => rig.edit('MODE: a', 'MODE: b'),
  gpus: (rig) => rig.edit('env:', 'resources: {gpus: 1}\n    env:'),
};

const HARMLESS: Record<string, (rig: Rig) => void> = {
  "the stage's name": (rig) => [rig.edit('first:', 'other:'), rig.edit('$first', '$other')],
  'where an input lies': (rig) => [rig.write('data/all.de', 'ab'), rig.edit('train.de', 'data/all.de')],
  'comments and key order': (rig) => [
    rig.edit('    env: {MODE: a}\n', ''),
    rig.edit('  first:', '  first: # note\n    env: {MODE: a}'),
  ],
  'other resources': (rig) => rig.edit('env:', 'resources: {cpus: 2, memory: 1G, time: 1h}\n    env:'),
  'a value that moves to an axis': (rig) => [
    rig.edit('0.001', '$axes.lr'),
    rig.edit('stages:', 'axes: {lr: [0.001, 1]}\nstages:'),
  ],
  'file times': (rig) => utimesSync(rig.path('train.de'), 1, 1),
  "Python's litter": (rig) => rig.write('lib/__pycache__/tool.pyc', ''),
  'the site file': (rig) => rig.write('graftline.site.yaml', 'prelude: export A=1'),
};

for (const [what, edit] of Object.entries({ ...EDITS, ...HARMLESS })) {
  test(`the key ${what in EDITS ? 'covers' : 'leaves out'} ${what}`, async () => {
    const rig = chain();
    const before = await keyOfFirst(rig);
    edit(rig);
    assert.equal((await keyOfFirst(rig)) !== before, what in EDITS);
  });
}

test('status says why in plain words and for how long, and the same bytes stop a change', async () => {
  const rig = chain();
  assert.equal((await rig.status()).job('first').reason, 'never run');
  assert.ok(!existsSync(rig.path('artifacts')));
  assert.deepEqual((await rig.run()).ran, ['first', 'second']);
  rig.edit('0.001', '0.0005');
  rig.write('train.de', 'ax');
  rig.write('lib/tool.py', '2');
  const status = await rig.status();
  assert.equal(status.job('first').reason, 'learning_rate 0.001 -> 0.0005; train.de changed; lib/tool.py changed');
  assert.deepEqual([status.with('stale'), status.with('waiting')], [['first'], ['second']]);
  assert.match((await rig.expect(0, 'status', 'p.yaml')).stdout, /1 stale, 1 waiting, 0 cached\. About \d/);
  assert.deepEqual((await rig.run()).ran, ['first']);
});

test('a new variant is compared with its nearest, and growing an axis reruns nothing old', async () => {
  const rig = new Rig(`axes: {n: [1]}\nstages: {a: {with: {size: $axes.n}, run: 'true'}}`);
  await rig.run();
  rig.edit('[1]', '[2, 1]');
  const report = await rig.run();
  assert.deepEqual(report.ran, ['a[n=2]']);
  assert.equal(report.job('a[n=2]').reason, 'new variant: size 1 -> 2');
});

test('a copy of the project reruns nothing, and an edit that keeps size and time is seen', async () => {
  const rig = chain();
  await rig.run();
  cpSync(rig.folder, `${rig.folder}-copy`, { recursive: true, verbatimSymlinks: true });
  rmSync(rig.folder, { recursive: true });
  rig.folder += '-copy';
  utimesSync(rig.path('train.de'), 1, 1);
  assert.deepEqual((await rig.run()).ran, []);
  rig.write('train.de', 'zb');
  utimesSync(rig.path('train.de'), 1, 1);
  assert.equal((await rig.run()).text('second'), 'zz');
});

test("the user's programs and the output of probes are in the key", async () => {
  const rig = new Rig(`stages: {a: {tools: [cat version], outputs: {out: o}, run: echo | xargs mytool > o}}`, {
    version: '1',
  });
  rig.write('bin/mytool', '#!/bin/sh\necho one', 0o755);
  rig.env.PATH = `${rig.path('bin')}:${process.env.PATH}`;
  await rig.run();
  rig.edit('one', 'two', 'bin/mytool');
  rig.write('version', '2');
  const report = await rig.run();
  assert.equal(report.job('a').reason, 'the program mytool changed; the output of "cat version" changed');
  assert.equal(report.text('a'), 'two\n');
  rig.edit('xargs mytool', `xargs ${rig.path('bin/mytool')}`);
  await rig.run();
  rig.edit('two', 'three', 'bin/mytool');
  assert.equal((await rig.run()).text('a'), 'three\n');
  rmSync(rig.path('version'));
  assert.match(await rig.refusal(), /the probe "cat version" failed: cat: version/);
});

test('programs and probes are those that the prelude leads to', async () => {
  const rig = new Rig('stages: {a: {tools: [mytool], outputs: {out: o}, run: mytool > o}}');
  for (const name of ['one', 'two']) rig.write(`${name}/mytool`, `#!/bin/sh\necho ${name}`, 0o755);
  rig.write('graftline.site.yaml', 'prelude: echo hello; export PATH=$PWD/one:$PATH');
  assert.equal((await rig.run()).text('a'), 'one\n');
  rig.edit('/one:', '/two:', 'graftline.site.yaml');
  assert.match((await rig.status()).job('a').reason, /the program mytool changed; the output of "mytool" changed/);
});

test('an undeclared file is absent, and the error suggests "files"', async () => {
  const rig = new Rig('stages: {a: {run: sh scripts/go.sh}}', { 'scripts/go.sh': '' });
  assert.match((await rig.fail()).stderr, /add "files: \[scripts\/go\.sh\]"/);
  rig.edit('sh scripts/go.sh', 'test -e scripts/go.sh || true');
  assert.match((await rig.run()).stderr, /warning: a: it names scripts\/go\.sh, which it cannot see/);
});

test('an input does not lead a program to its undeclared neighbours', async () => {
  const rig = new Rig('stages: {a: {inputs: {script: go.py}, run: python3 "$script"}}', {
    'go.py': 'import helper',
    'helper.py': '',
  });
  assert.match((await rig.fail()).stderr, /No module named 'helper'[\s\S]*files: \[helper\.py\]/);
});

test('"files" takes patterns, and paths above the pipeline file', async () => {
  const rig = new Rig('include: studies/s.yaml', {
    'studies/s.yaml': `stages: {a: {files: ['../lib/*.sh'], outputs: {out: o}, run: ls ../lib > o}}`,
    'lib/a.sh': '',
    'lib/b.txt': '',
  });
  assert.equal((await rig.run()).text('a'), 'a.sh\n');
});

test('an absolute path to an existing file is refused with the line to add', async () => {
  const rig = new Rig('', { 'data.txt': 'x' });
  const path = rig.path('data.txt');
  for (const fields of [`run: cat ${path}`, `run: 'true', with: {x: --in=${path}}`, `run: 'true', env: {X: ${path}}`]) {
    rig.setPipeline(`stages: {a: {${fields}}}`);
    await assert.rejects(loadProject({ file: rig.path('p.yaml') }), (error: Error) =>
      error.message.includes(`"untracked: [${path}]"`),
    );
  }
  rig.setPipeline(`stages: {a: {run: cat ${path} /dev/null, untracked: [${rig.folder}]}}`);
  assert.deepEqual((await rig.run()).ran, ['a']);
});

test('absolute paths are found however a command spells them, and nothing else is', () => {
  const exists = (path: string) => ['/data', '/data/a', '/data/a b', '/source', '/tmp', '/usr/bin/env'].includes(path);
  const reaching = [
    'cat /data/a',
    'cat </data/a',
    'x --in=/data/a',
    'cc -I/data',
    'cat "/data/a b"',
    'cat /data/a\\ b',
    'cat /data/*.txt',
    'cat "/data/$name"',
    'py "open(\'/data/a\')"',
    'cat /usr/../data/a',
    'cd /data/; ls',
  ];
  for (const text of reaching) assert.notDeepEqual(outsidePathsIn(text, exists), [], text);
  const harmless = [
    'cat "$corpus/source"',
    'cat "$corpus"/source',
    'sed s/data/a/',
    'echo $((4 / 2))',
    'sort -T /tmp',
    '/usr/bin/env x',
    'cat /gone/a',
    'echo https://example.org/data/a',
  ];
  for (const text of harmless) assert.deepEqual(outsidePathsIn(text, exists), [], text);
});

test('a script edited during its job does not pass for the one that ran', async () => {
  const rig = new Rig(
    `
    stages:
      a: {<<: *steered, files: [word], outputs: {out: o}, run: '${hold('a')}; cat word > o'}
      b: {inputs: {after: $a.out}, files: [word], outputs: {out: o}, run: cat word > o}`,
    { word: 'old' },
  );
  const running = rig.run();
  await rig.reached('a');
  rig.write('word', 'new');
  rig.release('a');
  const report = await running;
  assert.deepEqual([report.text('a'), report.text('b')], ['old', 'new']);
  assert.match(report.stderr, /word changed during the run/);
  assert.equal((await rig.run()).text('a'), 'new');
});

test('a large input is linked, checked after the job, and not read again while it is unchanged', async () => {
  const rig = new Rig(
    `stages: {a: {<<: *steered, inputs: {data: big/}, outputs: {out: o}, run: '${hold('a')}; find "$data" -type f | wc -l > o'}}`,
    { 'big/file': '' },
  );
  truncateSync(rig.path('big/file'), COPY_UP_TO * 2);
  const running = rig.fail();
  await rig.reached('a');
  truncateSync(rig.path('big/file'), COPY_UP_TO * 3);
  truncateSync(rig.path('big/file'), COPY_UP_TO * 2);
  rig.release('a');
  assert.match((await running).job('a').reason, /big changed while the job ran/);
  assert.equal((await rig.run()).text('a').trim(), '1');

  rig.write(
    'spy.cjs',
    `process.on('exit', () => console.error(require('fs').readFileSync('/proc/self/io', 'utf8'), Object.keys(require.cache).join()))`,
  );
  rig.env.NODE_OPTIONS = `--require ${rig.path('spy.cjs')}`;
  const { stderr, ran } = await rig.run();
  assert.deepEqual(ran, []);
  assert.ok(Number(/rchar: (\d+)/.exec(stderr)?.[1]) < COPY_UP_TO / 2, stderr);
  assert.doesNotMatch(stderr, /tensorflow/);
});

test('a job that writes to its input fails, and harms nothing', async () => {
  const rig = chain();
  rig.edit('cat "$text" "$text"', 'chmod u+w "$text"; echo more >> "$text"; cat "$text"');
  const report = await rig.fail();
  assert.match(report.job('second').reason, /changed its input "text"/);
  assert.equal(report.text('first'), 'a');
});

test('stored files are read-only, stored once, and never linked to something editable', async () => {
  const rig = new Rig('', { 'data.txt': 'bytes' });
  const data = rig.path('data.txt');
  rig.setPipeline(
    `stages: {a: {untracked: [${data}], outputs: {hard: h, soft: s, again: d/}, run: ln ${data} h; ln -s ${data} s; ln -s ../h d/x}}`,
  );
  const { outputs } = (await rig.run()).job('a');
  rig.write('data.txt', 'edited');
  const paths = [outputs.hard, outputs.soft, `${outputs.again}/x`];
  assert.deepEqual(
    paths.map((path) => readFileSync(path, 'utf8')),
    ['bytes', 'bytes', 'bytes'],
  );
  assert.equal(new Set(paths.map((path) => statSync(path).ino)).size, 1);
  assert.equal(statSync(outputs.hard).mode & 0o222, 0);
});

test("a job's links come back after any one is lost, and in a copy that kept only the folders' dates", async () => {
  const rig = chain();
  await rig.run();
  const folder = rig.path('artifacts/p/first/default');
  const names = readdirSync(folder);
  assert.equal(names.length, 3);
  for (const name of names) {
    rmSync(`${folder}/${name}`);
    await rig.run();
    assert.deepEqual(readdirSync(folder), names);
  }
  const { mtime } = statSync(folder);
  mkdirSync(`${folder}-copy`);
  rmSync(folder, { recursive: true });
  renameSync(`${folder}-copy`, folder);
  utimesSync(folder, mtime, mtime);
  assert.deepEqual((await rig.run()).ran, []);
  assert.deepEqual(readdirSync(folder), names);
});

test('deleted artifacts come back without a run, and a changed stored file is never served', async () => {
  const rig = chain();
  const { outputs } = (await rig.run()).job('second');
  rmSync(rig.path('artifacts/p/first'), { recursive: true });
  rmSync(outputs.out);
  assert.deepEqual((await rig.run()).ran, []);
  assert.equal(
    rig.read('artifacts/p/first/default/first.txt') + rig.read('artifacts/p/second/default/second.txt'),
    'aaa',
  );
  damage(rig.path('artifacts/p/first/default/first.txt'), 'z');
  const report = await rig.run();
  assert.match(report.job('first').reason, /stored output "out" is damaged/);
  assert.deepEqual([report.ran, report.text('first')], [['first'], 'a']);
});

test('--force starts clean, and moves the pointer only on success', async () => {
  const rig = new Rig(`
    stages:
      a:
        <<: *steered
        outputs: {out: o}
        run: |
          echo x >> "$T/count"; echo x >> "$GRAFTLINE_CHECKPOINT/seen"
          test ! -e "$T/fail.go"
          echo $(wc -l < "$T/count") $(wc -l < "$GRAFTLINE_CHECKPOINT/seen") > o
      b: {inputs: {x: $a.out}, outputs: {out: o}, run: cp "$x" o}`);
  const first = await rig.run();
  rig.release('fail');
  await rig.fail('--force', 'a');
  assert.equal((await rig.run()).text('b'), '1 1\n');
  rmSync(`${rig.control}/fail.go`);
  assert.equal((await rig.run('--force', 'a')).text('b'), '3 1\n');
  assert.deepEqual([(await rig.run()).text('a'), first.text('a')], ['3 1\n', '1 1\n']);
});

test('jobs with one key are built once in a run', async () => {
  const rig = new Rig(`stages: {a: &a {<<: *steered, run: echo x >> "$T/count"}, b: *a}`);
  assert.deepEqual([(await rig.run('--jobs', '2')).with('cached'), rig.notes('count')], [['b'], ['x']]);
});

test('--artifacts and GRAFTLINE_ARTIFACTS move the whole folder', async () => {
  const rig = chain();
  await rig.run('--artifacts', 'else where');
  rig.env.GRAFTLINE_ARTIFACTS = rig.path('else where');
  assert.deepEqual((await rig.run()).ran, []);
  assert.ok(!existsSync(rig.path('artifacts')));
});

test("a version manager's shim is keyed by the program that it would run for the job", async () => {
  const rig = new Rig('stages: {a: {outputs: {out: o}, run: tool > o}}');
  const program = (path: string, text: string) => {
    mkdirSync(dirname(`${rig.control}/${path}`), { recursive: true });
    writeFileSync(`${rig.control}/${path}`, `#!/bin/bash\n${text}\n`, { mode: 0o755 });
  };
  // As with two virtual environments, the versions' own bytes are the same.
  for (const version of ['1', '2']) program(`versions/${version}/tool`, 'basename "$(dirname "$0")"');
  program(
    'manager',
    `until test -e .version; do test "$PWD" != / || exit 1; cd ..; done
    found=$TOOL_ROOT/versions/$(cat .version)/$2
    if test "$1" = which; then echo "$found"; else exec "$found"; fi`,
  );
  program('shims/tool', `export TOOL_ROOT="${rig.control}"\nexec "${rig.control}/manager" exec "tool" "$@"`);
  rig.env.PATH = `${rig.control}/shims:${process.env.PATH}`;
  assert.deepEqual((await rig.status()).with('stale'), ['a']);
  rig.write('.version', '1');
  assert.equal((await rig.run()).text('a'), '1\n');
  assert.deepEqual((await rig.run()).ran, []);
  rig.write('.version', '2');
  assert.equal((await rig.status()).job('a').reason, 'the program tool changed');
  assert.equal((await rig.run()).text('a'), '2\n');
  program('versions/2/tool', 'echo patched');
  assert.equal((await rig.run()).text('a'), 'patched\n');
});
