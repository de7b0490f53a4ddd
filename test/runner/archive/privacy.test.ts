import assert from 'node:assert/strict';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { Privacy, Search } from '../../../runner/archive/privacy.js';
import { scratch } from '../../stages/harness.js';
import { Rig } from '../rig.js';
import { unpackReport } from '../study.js';
import { archive, emptyRig, restored, tarText, untarred } from './packing.js';

const TOKEN = 'hf_a1b2c3d4e5';

/** A project in the home folder of a user, who also keeps a corpus there. `HOME` in the text stands for that folder. */
function atHome(pipeline: string, files: Record<string, string> = {}): { rig: Rig; home: string } {
  const home = join(
    realpathSync(scratch({ 'mallika/corpora/train.txt': 'text\n', 'mallika/dev.txt': 'dev\n' })),
    'mallika',
  );
  const rig = emptyRig({ HOME: home, TOKEN });
  rig.folder = join(home, 'project');
  rig.setPipeline(pipeline.replaceAll('HOME', home));
  for (const [name, text] of Object.entries(files)) rig.write(name, text.replaceAll('HOME', home));
  return { rig, home };
}

/** With its compressed parts opened. */
async function reportText(file: string): Promise<string> {
  return unpackReport(readFileSync(`${await untarred(file)}/report.html`, 'utf8')).all;
}

async function refusal(rig: Rig, ...args: string[]): Promise<string> {
  const folder = scratch();
  const { stderr } = await rig.expect(2, 'archive', 'p.yaml', '-o', `${folder}/a.tar.gz`, ...args);
  assert.deepEqual(readdirSync(folder), []);
  assert.ok(!stderr.includes(TOKEN));
  return stderr;
}

test('no home folder or secret gets in through pipeline files, --set, logs, metrics, probes or manifests', async () => {
  const { rig, home } = atHome(`
    # The first copy was in /home/someone/old.
    params: {data: HOME/corpora, dev: null, top: HOME}
    axes: {set: [HOME/corpora/train.txt]}
    stages:
      use:
        inputs: {a: $params.data/train.txt, b: $params.dev, c: $params.top/dev.txt, d: $axes.set}
        secrets: [TOKEN]
        tools: ['echo "$TOKEN https://me:word@example.org/x"']
        outputs: {out: o}
        run: |
          echo "in $PWD with $TOKEN from ftp://me:$((1+1))word@example.org and https://example.org/?key=$((1+1))word"
          cat "$a" "$b" "$c" "$d" > "$out"
          echo "{\\"read\\": \\"$a\\"}" > "$GRAFTLINE_METRICS"`);
  rig.edit('https://me:word@', 'https://me:$((1+1))word@');
  const set = ['--set', `dev=${home}/dev.txt`];
  await rig.run(...set);
  const file = await archive(rig, ...set);
  const text = tarText(file) + (await reportText(file));
  for (const word of [basename(home), 'someone', TOKEN, '2word']) assert.ok(!text.includes(word), word);
  assert.match(text, /in ~\/project\/artifacts\/\S+ with \*\*\*/);
  for (const part of [readFileSync(`${await untarred(file)}/ro-crate-metadata.json`, 'utf8'), await reportText(file)])
    assert.match(part, /"description": ?"The first copy was in ~\/old\."/);
  const copy = await restored(file);
  copy.env.TOKEN = TOKEN;
  assert.match(copy.read('p.yaml'), /data: ~\/corpora, dev: null, top: ~\/}/);
  assert.deepEqual((await copy.run()).with('cached'), ['use[set=~%2Fcorpora%2Ftrain.txt]']);
});

test('bytes that cannot be changed are refused, all at once, with their lines and a way out', async () => {
  const { rig, home } = atHome(
    `
    stages:
      count: {inputs: {text: in.txt}, files: [tool.py], outputs: {out: o}, run: 'wc -l "$text" > "$out"'}
      end: {inputs: {text: $count.out}, outputs: {out: o}, run: 'echo done > "$out"'}`,
    { 'in.txt': 'one\ntwo\nsee HOME/x\n', 'tool.py': '\n# HOME\n' },
  );
  await rig.run();
  const message = await refusal(rig);
  assert.match(message, /in.txt has the home folder \S+ in line 3; leave it out with --without-input in.txt/);
  assert.match(message, /tool.py has the home folder \S+ in line 2/);
  assert.match(message, /o of count has the home folder \S+ in line 1; leave it out with --without-outputs count/);
  assert.ok(tarText(await archive(rig, '--allow-private')).includes(`see ${home}/x`));
  rig.write('tool.py', '\n');
  await rig.expect(0, 'accept', 'p.yaml', 'count');
  assert.ok(!tarText(await archive(rig, '--without-input', 'in.txt')).includes(basename(home)));
});

test('a home folder in a key is refused with its place; when allowed, the key stays as it is', async () => {
  const { rig } = atHome(`
    stages:
      use: {with: {cache: HOME/corpora}, untracked: [HOME/corpora], outputs: {out: o}, run: 'echo > "$out"'}`);
  await rig.run();
  assert.match(await refusal(rig), /^p.yaml:2:3: .* of "use" have a home folder, which is in its key/);
  assert.deepEqual((await (await restored(await archive(rig, '--allow-private'))).run()).ran, []);
});

test('a declared secret is never packed, and neither by default are passwords and files for credentials', async () => {
  const { rig } = atHome(
    `
    stages:
      leak: {secrets: [TOKEN], files: [conf], outputs: {out: o}, run: 'echo "$TOKEN" > "$out"'}
    # from https://me:word@example.org/corpus`,
    { 'conf/.env': 'KEY=1\n' },
  );
  await rig.run();
  assert.match(await refusal(rig), /conf\/.env is a file for credentials.*p.yaml:3:1: this has a URL with a password/s);
  assert.match(await refusal(rig, '--allow-private'), /o of leak has the secret TOKEN in line 1/);
  rig.env.TOKEN = undefined;
  assert.match(
    (await rig.expect(0, 'archive', 'p.yaml', '--list', '--allow-private')).stderr,
    /not searched for TOKEN/,
  );
});

test('a password is known in each way that a URL can hold one', () => {
  const privacy = new Privacy([], [], false);
  for (const login of ['me:word', ':word', 'me:p@ssword', 'a_token_of_some_length']) {
    const url = `https://${login}@example.org/a@b`;
    assert.equal(privacy.faultInCode(url), 'a URL with a password', login);
    assert.equal(privacy.redactor.hide(url), 'https://***@example.org/a@b');
  }
  for (const url of ['ssh://git@example.org/a', 'https://me:$TOKEN@example.org', 'https://example.org:80/a@b'])
    assert.equal(privacy.faultInCode(url), undefined, url);
});

test('the sentences of an input that is left out are neither in the report nor among the results', async () => {
  const rig = new Rig('stages: {score: {uses: eval/translation, inputs: {hypothesis: out.en, reference: test.en}}}', {
    'out.en': 'a sentence of ours\n',
    'test.en': 'a sentence under licence\n',
  });
  await rig.run();
  assert.match(await reportText(await archive(rig)), /under licence/);
  const file = await archive(rig, '--without-input', 'test.en');
  assert.doesNotMatch(tarText(file) + (await reportText(file)), /under licence/);
});

test('a home folder is found wherever the chunks are cut, and only as a whole name', () => {
  const privacy = new Privacy([], ['/home/ann/x'], false);
  const piece = fc.constantFrom('/home/ann', '/home/an', 'n', 'a', '.', '/', ' ', '\n', 'some longer filling');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), fc.integer({ min: 1, max: 30 }), (pieces, step) => {
      const text = pieces.join('');
      const search = new Search(privacy);
      for (let at = 0; at < text.length; at += step) search.add(Buffer.from(text.slice(at, at + step)));
      assert.equal(search.end()?.offset ?? -1, text.search(/\/home\/ann(?!\w|\.\w)/));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
