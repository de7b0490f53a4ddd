import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { scratch } from '../../stages/harness.js';
import { damage, Report, Rig } from '../rig.js';
import { archive, emptyRig, type Parsed, restored, sha256, tarText, untarred } from './packing.js';

const CHAIN = `
  description: Counts words.
  params: {data: data, mark: '!'}
  axes: {seed: [1, 2]}
  stages:
    upper: {inputs: {text: $params.data/train.txt}, outputs: {out: upper.txt}, run: 'tr a-z A-Z < "$text" > "$out"'}
    marked:
      inputs: {text: $upper.out}
      with: {mark: $params.mark, seed: $axes.seed}
      files: [scripts/]
      outputs: {out: marked.txt}
      run: echo marking; scripts/mark.sh "$text" "$mark$seed" > "$out"
    count:
      inputs: {text: $marked.out}
      outputs: {out: count.txt}
      run: wc -c < "$text" > "$out"; echo "{\\"bytes\\":$(cat "$out")}" > "$GRAFTLINE_METRICS"`;

function chain(): Rig {
  const rig = new Rig(CHAIN, { 'data/train.txt': 'licensed words\n', 'notes.txt': 'not declared\n' });
  rig.write('scripts/mark.sh', '#!/bin/bash\ncat "$1"; echo "$2"\n', 0o755);
  return rig;
}

const MODULE = `
  import { writeFileSync } from 'node:fs';
  import { defineStage } from 'graftline';
  import { word } from '../lib/word.js';
  export default defineStage({
    name: 'word', version: 1, description: '', inputs: {}, settings: {},
    outputs: { out: { description: '', kind: 'file' } },
    async run({ outputs }) { writeFileSync(outputs.out, word); },
  });`;

test('a restored study is cached, has its logs, and reruns only what an edit changes', async () => {
  const rig = chain();
  const first = await rig.run();
  const file = join(scratch(), 'a.tar.gz');
  const { stdout } = await rig.expect(0, 'archive', 'p.yaml', '-o', file);
  assert.match(stdout, /^input +data\/train.txt +1 file +15 B$/m);
  assert.match(stdout, /^results +marked \(2 jobs\)/m);
  assert.ok(stdout.includes(sha256(readFileSync(file))));
  assert.ok((await rig.expect(0, 'verify', file)).stdout.includes(sha256(readFileSync(file))));

  const copy = await restored(file);
  assert.deepEqual(readdirSync(copy.folder), ['artifacts', 'data', 'p.yaml', 'scripts']);
  assert.equal(copy.read('artifacts/p/marked/seed=2/marked.txt'), 'LICENSED WORDS\n!2\n');
  assert.match(copy.read('artifacts/p/report.html'), /<html/);
  assert.match((await copy.expect(0, 'logs', 'p.yaml', 'marked')).stdout, /marking/);
  await copy.expect(0, 'verify');
  await copy.expect(0, 'gc', '--yes');
  const again = await copy.run();
  assert.equal(again.with('cached').length, 5);
  assert.deepEqual(again.job('count[seed=1]').metrics, first.job('count[seed=1]').metrics);
  copy.edit('wc -c', 'wc -l');
  assert.deepEqual((await copy.run()).ran, ['count[seed=1]', 'count[seed=2]']);
  copy.write('data/train.txt', 'other\n');
  assert.equal((await copy.run()).job('upper').reason, 'data/train.txt changed');
});

test('the same results give the same bytes: later, elsewhere, with a lost database, and after a restore', async () => {
  const rig = chain();
  await rig.run();
  const file = await archive(rig);
  await rig.run();
  const moved = emptyRig({ TZ: 'Asia/Kolkata' });
  cpSync(rig.folder, moved.folder, { recursive: true, verbatimSymlinks: true });
  rmSync(moved.path('artifacts/.store/cache.db'));
  for (const other of [rig, moved, await restored(file)])
    assert.equal(sha256(readFileSync(await archive(other))), sha256(readFileSync(file)));
});

test('what lay outside the project comes along: by a relative or absolute path, --set, include or a module', async () => {
  const far = scratch({
    'one/train.txt': 'one\n',
    'two/one/train.txt': 'two\n',
    'set/train.txt': 'three\n',
    'folder/a/b.txt': 'four\n',
    'lab/base.yaml': `stages: {base: {inputs: {text: ../one/train.txt}, files: [x.sh], outputs: {out: o}, run: 'bash x.sh "$text" > "$out"'}}`,
    'lab/x.sh': 'cat "$1"',
    'code/stages/word.ts': MODULE,
    'code/lib/word.ts': "export const word = 'five';",
  });
  const rig = new Rig(`
    include: ${far}/lab/base.yaml
    params: {data: nowhere, times: 1}
    stages:
      word: {uses: ${far}/code/stages/word.ts}
      relative: {inputs: {text: ../${basename(far)}/one/train.txt}, outputs: {out: r}, run: 'cat "$text" > "$out"'}
      absolute: {inputs: {text: ${far}/two/one/train.txt}, outputs: {out: a}, run: 'cat "$text" > "$out"'}
      folder: {inputs: {all: ${far}/folder, one: ${far}/folder/a/b.txt}, outputs: {out: f}, run: 'cat "$all"/a/* "$one" > "$out"'}
      typed: {inputs: {text: $params.data/train.txt}, with: {times: $params.times}, outputs: {out: t}, run: 'echo $times | cat "$text" - > "$out"'}`);
  const set = ['--set', `data=${far}/set`, '--set', 'times=2'];
  await rig.run(...set);
  const file = await archive(rig, ...set);
  const copy = await restored(file);
  // The originals must count for nothing, whether they have changed or are gone.
  writeFileSync(`${far}/two/one/train.txt`, 'changed\n');
  rmSync(`${far}/lab`, { recursive: true });
  rmSync(`${far}/code`, { recursive: true });
  const again = await copy.run();
  assert.equal(again.with('cached').length, 6);
  assert.match(again.stderr, /--set times=2 holds until/);
  assert.match(again.stderr, /the copies in graftline.restored stand for/);
  assert.equal(sha256(readFileSync(await archive(copy))), sha256(readFileSync(file)));
  assert.match((await copy.expect(0, 'reproduce', file)).stdout, /6 jobs: 6 same bytes/);

  copy.write('graftline.restored/one/train.txt', 'edited\n');
  copy.edit('five', 'six', 'graftline.restored/code/lib/word.ts');
  assert.deepEqual((await copy.run()).ran.sort(), ['base', 'relative', 'word']);
  copy.edit('times: 1', 'times: 3');
  assert.equal((await copy.run()).text('typed'), 'three\n3\n');
  writeFileSync(`${far}/set/train.txt`, 'mine\n');
  assert.equal((await copy.run('--set', `data=${far}/set`)).text('typed'), 'mine\n3\n');
});

test('code above the pipeline file keeps its place, and `files: [.]` keeps its key', async () => {
  const far = scratch({ 'x.txt': 'x\n' });
  const rig = emptyRig();
  rig.write(
    'base.yaml',
    `stages: {all: {files: [.], outputs: {out: o}, run: 'find . -type f ! -name o | sort > "$out"'}}`,
  );
  rig.write('stages/word.ts', MODULE);
  rig.write('lib/word.ts', "export const word = 'w';");
  rig.write(
    'studies/a.yaml',
    `include: ../base.yaml\nstages:\n  word: {uses: ../stages/word.ts}
  glob: {inputs: {text: ${far}/x.txt}, files: ['**/*.{json,txt,yaml}', ../lib], outputs: {out: o}, run: 'cat ../lib/* "$text" > "$out"'}`,
  );
  await rig.expect(0, 'run', 'studies/a.yaml');
  await rig.expect(0, 'archive', 'studies/a.yaml', '-o', `${far}/a.tgz`);
  const copy = emptyRig();
  assert.match((await copy.expect(0, 'restore', `${far}/a.tgz`, '.')).stdout, /graftline run studies\/a.yaml$/m);
  const { stdout } = await copy.expect(0, 'run', 'studies/a.yaml', '--json');
  assert.deepEqual(new Report(stdout, '').with('cached').sort(), ['all', 'glob', 'word']);
});

test('a module that imports through a link is refused, since it would not load again', async () => {
  const rig = new Rig('stages: {word: {uses: ./stages/word.ts}}', {
    'stages/word.ts': MODULE,
    'real/word.ts': "export const word = 'w';",
  });
  symlinkSync('real', rig.path('lib'));
  await rig.run();
  assert.match((await rig.expect(2, 'archive', 'p.yaml', '--list')).stderr, /imports ..\/lib\/word.js through a link/);
});

test('an unfinished study is refused, and its finished part can be packed', async () => {
  const rig = chain();
  await rig.run('--only', 'seed=1');
  const { stderr } = await rig.expect(2, 'archive', 'p.yaml', '-o', 'a.tar.gz');
  assert.match(
    stderr,
    /2 jobs would have to run first.*marked\[seed=2\].*last run was: graftline run p.yaml --only seed=1/s,
  );
  assert.match(
    (await rig.expect(2, 'archive', 'p.yaml', '--only', 'seed=1', '-o', 'p.yaml')).stderr,
    /reads that file/,
  );
  const file = await archive(rig, '--only', 'seed=1');
  assert.match((await rig.expect(0, 'restore', file, 'new/place')).stdout, /run p.yaml --only seed=1$/m);
  assert.match((await rig.expect(2, 'restore', file, 'new')).stderr, /new is not empty/);
  assert.match((await rig.expect(0, 'reproduce', file)).stdout, /3 jobs: 3 same bytes/);
});

test('an archive replaces no file in an input folder, and no input that it leaves out', async () => {
  const rig = new Rig(`stages: {use: {inputs: {a: data, b: corpus.tar.gz}, run: 'true'}}`, {
    'data/part.tar.gz': 'a',
    'corpus.tar.gz': 'b',
  });
  await rig.run();
  for (const output of ['data/part.tar.gz', 'corpus.tar.gz']) {
    const { stderr } = await rig.expect(2, 'archive', 'p.yaml', '--without-input', 'corpus.tar.gz', '-o', output);
    assert.match(stderr, /the study reads that file/);
  }
});

test('a stored file that has changed is never packed, and an earlier archive stays', async () => {
  const rig = chain();
  const report = await rig.run();
  const file = await archive(rig);
  const before = readFileSync(file);
  damage(report.job('upper').outputs.out, 'LICENSED WORDZ\n');
  await rig.expect(2, 'archive', 'p.yaml', '-o', file);
  assert.deepEqual([readdirSync(dirname(file)), readFileSync(file)], [['study.tar.gz'], before]);
});

test('without an input its intermediates go too; jobs stay cached, and one that must run asks for it', async () => {
  const rig = chain();
  await rig.run();
  const file = await archive(rig, '--without-input', 'data');
  assert.doesNotMatch(tarText(file), /licensed words/i);
  const copy = emptyRig();
  const { stdout } = await copy.expect(0, 'restore', file, '.');
  assert.ok(stdout.includes(`the input data/train.txt (15 B, SHA-256 ${sha256('licensed words\n')})`));
  assert.equal((await copy.run()).with('cached').length, 5);
  assert.match(
    (await copy.fail('--force', 'upper')).job('upper').reason,
    /needs data\/train.txt, which the archive left out/,
  );
  copy.edit('wc -c', 'wc -l');
  assert.match((await copy.fail()).job('upper').reason, /left out of the archive.*needs data\/train.txt/);
  copy.edit('wc -l', 'wc -c');
  copy.write('data/train.txt', 'other words\n');
  assert.equal((await copy.run()).text('marked[seed=1]'), 'OTHER WORDS\n!1\n');
  copy.write('data/train.txt', 'licensed words\n');
  assert.deepEqual((await copy.run()).ran, []);

  assert.match((await rig.expect(2, 'reproduce', file)).stderr, /--supply.*data\/train.txt/s);
  assert.match((await rig.expect(2, 'restore', file, 'x', '--supply', 'notes.txt')).stderr, /does not have the bytes/);
  assert.ok(!existsSync(rig.path('x')));
  assert.match((await rig.expect(0, 'reproduce', file, '--supply', 'data')).stdout, /5 same bytes/);
  assert.equal(
    (await restored(file, '--supply', rig.path('data/train.txt'))).read('data/train.txt'),
    'licensed words\n',
  );
  assert.match(
    tarText(await archive(rig, '--without-input', 'data', '--with-outputs', 'marked')),
    /LICENSED WORDS\n!1/,
  );
  assert.match(
    (await rig.expect(2, 'archive', 'p.yaml', '--list', '--without-input', 'data/trian.txt')).stderr,
    /did you mean/,
  );
  assert.match(
    (await rig.expect(2, 'archive', 'p.yaml', '--list', '--without-input', 'scripts')).stderr,
    /always packed/,
  );
});

test('large intermediates can be left out, are rebuilt when needed, and are otherwise packed once', async () => {
  const rig = new Rig(`
    stages:
      big: {outputs: {out: big}, run: 'seq 300000 > "$out"'}
      same: {inputs: {big: $big.out}, outputs: {out: same}, run: 'cat "$big" > "$out"'}
      size: {inputs: {text: $same.out}, outputs: {out: size}, run: 'wc -c < "$text" > "$out"'}`);
  await rig.run();
  const whole = await archive(rig);
  assert.equal(tarText(whole).split('\n299999\n').length, 2);
  const full = await (await restored(whole)).run();
  assert.deepEqual([full.ran, full.text('same').length], [[], 1988895]);

  const file = await archive(rig, '--max-intermediate', '1M');
  assert.ok(!tarText(file).includes('\n299999\n'));
  const copy = await restored(file);
  assert.match((await copy.run()).job('big').reason, /left out of the archive/);
  copy.edit('wc -c', 'wc -l');
  // With those bytes back in the store, `same` needs no run.
  assert.deepEqual((await copy.run()).ran, ['big', 'size']);
});

test('programs and probes stay in the key: restore names them, and others of that name rerun the job', async () => {
  const rig = new Rig(`stages: {use: {tools: [mytool --version], outputs: {out: o}, run: 'mytool > "$out"'}}`);
  rig.write('bin/mytool', '#!/bin/bash\necho v1\n', 0o755);
  rig.env.PATH = `${rig.path('bin')}:${process.env.PATH}`;
  await rig.run();
  const copy = emptyRig({ PATH: rig.env.PATH });
  const { stdout } = await copy.expect(0, 'restore', await archive(rig), '.');
  assert.match(stdout, /programs.*: mytool\n.*"mytool --version"/);
  assert.equal(JSON.parse(copy.read('artifacts/p/graftline-archive.json')).needs.probes[0].output, 'v1');
  assert.deepEqual((await copy.run()).ran, []);
  rig.edit('v1', 'v2', 'bin/mytool');
  assert.equal((await copy.run()).text('use'), 'v2\n');
});

test('code that git ignores does not pass for that of the commit', async () => {
  const rig = new Rig(`stages: {use: {files: [local/tool.sh], run: 'true'}}`, {
    'local/tool.sh': '',
    '.gitignore': 'local/',
  });
  const git = execa({ cwd: rig.folder });
  await git`git init -q`;
  await git`git add .`;
  await git`git -c user.name=test -c user.email=test@example.org commit -qm first`;
  await rig.run();
  const { stdout } = await rig.expect(0, 'archive', 'p.yaml', '--list', '--json');
  assert.equal(JSON.parse(stdout).provenance.git.isModified, true);
});

test('the mark of an accepted result and the git commit reach the archive', async () => {
  const rig = chain();
  const git = execa({ cwd: rig.folder });
  await git`git init -q`;
  await git`git add .`;
  await git`git -c user.name=test -c user.email=test@example.org commit -qm first`;
  await rig.run();
  const provenance = async (): Promise<unknown> =>
    JSON.parse((await rig.expect(0, 'archive', 'p.yaml', '--list', '--json')).stdout).provenance.git;
  const commit = (await git`git rev-parse HEAD`).stdout;
  assert.deepEqual(await provenance(), { commit, isModified: false });
  rig.edit('cat', '# harmless\ncat', 'scripts/mark.sh');
  await rig.expect(0, 'accept', 'p.yaml', 'marked');
  assert.deepEqual(await provenance(), { commit, isModified: true });
  const file = await archive(rig);
  assert.match((await rig.expect(0, 'verify', file)).stdout, /accepted marked\[seed=1\]: scripts\/mark.sh changed/);
  assert.ok((await (await restored(file)).run()).job('marked[seed=2]').accepted);
});

test('tar, sha256sum and an RO-Crate reader find every file, however it is named', async () => {
  const names = [
    'a b',
    'back\\slash',
    'new\nline',
    '-dash',
    'हिंदी.txt',
    '50%#?.txt',
    ' *star',
    `${'long'.repeat(60)}.txt`,
  ];
  const rig = new Rig(
    `
    description: Odd names.
    axes: {label: [a/b, 'c d']}
    stages: {copy: {inputs: {all: odd}, with: {label: $axes.label}, outputs: {out: copy/}, run: 'cp -r "$all"/. "$out"'}}`,
    Object.fromEntries(names.map((name) => [`odd/${name}`, name])),
  );
  mkdirSync(rig.path('odd/empty'));
  await rig.run();
  const file = await archive(rig, '--license', 'CC-BY-4.0');
  assert.deepEqual((await (await restored(file)).run()).ran, []);
  const folder = await untarred(file);
  const { stdout } = await execa('sha256sum', ['-c', '--strict', 'SHA256SUMS'], { cwd: folder });
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.equal(stdout.match(/: OK$/gm)?.length, files.length - 1);

  const crate = JSON.parse(readFileSync(`${folder}/ro-crate-metadata.json`, 'utf8'));
  const byId = new Map<string, Parsed>(crate['@graph'].map((entity: Parsed) => [entity['@id'], entity]));
  assert.equal(byId.size, crate['@graph'].length);
  const root = byId.get(byId.get('ro-crate-metadata.json').about['@id']);
  assert.deepEqual([root['@type'], root.description], ['Dataset', 'Odd names.']);
  assert.equal(new Date(root.datePublished).toISOString(), root.datePublished);
  assert.equal(byId.get(root.license['@id']).name, 'CC-BY-4.0');
  const parts = root.hasPart
    .map((part: Parsed) => byId.get(part['@id']))
    .filter((part: Parsed) => part['@type'] !== 'Dataset');
  assert.equal(parts.length, files.length - 3);
  for (const part of parts) assert.equal(sha256(readFileSync(new URL(part['@id'], `file://${folder}/`))), part.sha256);
  const [job] = root.mentions.map((action: Parsed) => byId.get(action['@id']));
  assert.deepEqual([job.name, job.object], ['copy[label=a%2Fb]', [{ '@id': 'project/odd/' }]]);
});
