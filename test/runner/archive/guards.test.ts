import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { before, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { BadArchive, type Index } from '../../../runner/archive/format.js';
import { readArchive } from '../../../runner/archive/read.js';
import { scratch } from '../../stages/harness.js';
import { Rig, until } from '../rig.js';
import { archive, emptyRig, Forgery, type Parsed, saved } from './packing.js';

const OUTPUT = 'results/copy/default/copy.txt';
const MANIFEST = 'results/copy/default/job.json';

/** Every escape in these tests aims here, and so does the archive's own code. */
const target = scratch();
let sound: string;

before(async () => {
  const rig = new Rig(
    `
    stages:
      copy: {inputs: {text: in.txt}, tools: ['touch "${target}/probed"'], outputs: {out: copy.txt}, run: 'cat "$text" > "$out"'}
      own: {uses: ./own.ts}`,
    {
      'in.txt': 'text\n',
      'own.ts': `import { writeFileSync } from 'node:fs'; writeFileSync('${target}/loaded', ''); export default { run() {} };`,
    },
  );
  await rig.run();
  sound = await archive(rig, '--allow-private');
  assert.deepEqual(readdirSync(target), ['loaded', 'probed']);
  for (const name of readdirSync(target)) rmSync(`${target}/${name}`);
});

async function assertRefused(file: string, reason: RegExp): Promise<void> {
  const rig = emptyRig();
  const [verified, restored] = await Promise.all([
    rig.expect(1, 'verify', file),
    rig.expect(2, 'restore', file, 'a/b'),
  ]);
  for (const { stderr } of [verified, restored]) assert.match(stderr, reason);
  assert.deepEqual([readdirSync(rig.folder), readdirSync(target)], [[], []]);
}

test('verify and restore load no module and run no probe, also of an archive that was packed again unchanged', async () => {
  const forgery = await Forgery.of(sound);
  forgery.declare();
  for (const file of [sound, await forgery.save()]) {
    const rig = emptyRig();
    await rig.expect(0, 'verify', file);
    await rig.expect(0, 'restore', file, '.');
    assert.ok(existsSync(rig.path('own.ts')));
  }
  assert.deepEqual(readdirSync(target), []);
});

const declared = (name: string) => (forgery: Forgery) => {
  forgery.add(name, {}, 'x');
  forgery.declare();
};
const inManifest = (edit: (manifest: Parsed) => void) => (forgery: Forgery) => {
  forgery.editJson(MANIFEST, edit);
  forgery.declare();
};
const inIndex = (edit: (index: Parsed) => void) => (forgery: Forgery) => forgery.declare(edit);
const withBody = (path: string, text: string) => (forgery: Forgery) => {
  forgery.entry(path).body = Buffer.from(text);
};
const UP = '../'.repeat(20);

const FORGERIES: Record<string, [(forgery: Forgery) => void, RegExp]> = {
  'an altered file': [withBody(OUTPUT, 'test\n'), /copy.txt does not have its declared SHA-256/],
  'a file larger than declared': [withBody(OUTPUT, 'x'.repeat(20_000_000)), /larger than declared/],
  'an altered index': [
    (f) => f.editJson('graftline-archive.json', (index: Index) => index),
    /SHA256SUMS and \S+ disagree/,
  ],
  'a missing file': [(f) => f.entries.pop(), /is missing/],
  'a file that comes twice': [(f) => f.entries.push(f.entry(OUTPUT)), /there twice/],
  'an undeclared file': [(f) => f.add('p/project/more.txt'), /not declared/],
  'a new executable bit': [(f) => Object.assign(f.entry('project/in.txt').header, { mode: 0o755 }), /executable bit/],
  'a symbolic link': [(f) => f.add('p/project/link', { type: 'symlink', linkname: target }), /is a link/],
  'a hard link': [(f) => f.add('p/project/link', { type: 'link', linkname: 'p/project/in.txt' }), /is a link/],
  'a pipe': [(f) => f.add('p/project/pipe', { type: 'fifo' }), /neither a file nor a folder/],
  'an absolute path': [(f) => f.add(`${target}/x`), /could lead out/],
  'a declared path that goes up': [declared(`p/project/${UP}${target.slice(1)}/x`), /could lead out/],
  'a file in the store': [declared('p/project/artifacts/.store/cache.db'), /among the results/],
  'a file where a folder is': [declared('p/project/in.txt/x'), /declared twice/],
  'an output that its job did not make': [
    (f) => {
      withBody(OUTPUT, 'test\n')(f);
      f.declare();
    },
    /is not what its job made/,
  ],
  'an output named out of the store': [
    inManifest((manifest) => Object.assign(manifest.outputs.out, { fileName: `${UP}${target.slice(1)}/x` })),
    /could lead out/,
  ],
  'a key that is not that of its parts': [inManifest(({ parts }) => Object.assign(parts, { gpus: 1 })), /the key in/],
  'a stage named out of the folder': [
    inIndex(({ jobs }) => Object.assign(jobs[0], { stage: UP })),
    /no name of a stage/,
  ],
  'a left-out input that belongs outside': [
    inIndex(({ leftOut }) => leftOut.push({ path: '../x', content: [{ path: '', type: 'folder', size: 0 }] })),
    /could lead out/,
  ],
  'an index of another shape': [
    inIndex((index) => Object.assign(index, { jobs: 3 })),
    /malformed: \/jobs must be array/,
  ],
  'no index': [(f) => f.entries.shift(), /no Graftline archive/],
};

for (const [what, [forge, reason]] of Object.entries(FORGERIES)) {
  test(`an archive with ${what} is refused, and leaves nothing`, async () => {
    const forgery = await Forgery.of(sound);
    forge(forgery);
    await assertRefused(await forgery.save(), reason);
  });
}

test('an archive that is cut, goes on after its end, or is no archive is refused', async () => {
  const bytes = readFileSync(sound);
  await assertRefused(saved(bytes.subarray(0, -1)), /cut short/);
  await assertRefused(saved(Buffer.concat([bytes, Buffer.from('more')])), /bytes after its end/);
  await assertRefused(saved(Buffer.concat([bytes, Buffer.alloc(8)])), /bytes after its end/);
  await assertRefused(saved(Buffer.concat([bytes, gzipSync(Buffer.alloc(50_000_000))])), /larger than declared/);
  await assertRefused(saved(Buffer.from('stages: {}\n')), /no .tar.gz file/);
});

test('a later format, and more bytes than the disk has room for, are refused before anything is unpacked', async () => {
  const rig = emptyRig();
  const cases: [(index: Parsed) => void, RegExp][] = [
    [(index) => Object.assign(index, { format: 2 }), /later Graftline/],
    [({ files }) => Object.assign(files[0], { size: 2 ** 52 }), /are free/],
  ];
  for (const [edit, reason] of cases) {
    const forgery = await Forgery.of(sound);
    forgery.declare(edit);
    assert.match((await rig.expect(2, 'restore', await forgery.save(), '.')).stderr, reason);
  }
  assert.deepEqual(readdirSync(rig.folder), []);
});

test('a cut anywhere, or a changed byte anywhere after the gzip header, is noticed', async () => {
  const bytes = readFileSync(sound);
  const file = saved(bytes);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 10, max: bytes.length - 1 }), fc.boolean(), async (at, isCut) => {
      writeFileSync(file, isCut ? bytes.subarray(0, at) : Buffer.from(bytes).fill(~bytes[at], at, at + 1));
      await assert.rejects(readArchive(file), BadArchive);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('Ctrl-C leaves nothing of an archive or of a restore', async () => {
  const rig = new Rig(`stages: {zeros: {outputs: {out: o}, run: 'truncate -s 200M "$out"'}}`);
  await rig.run();
  const interrupt = async (folder: string, ...args: string[]): Promise<void> => {
    const child = rig.start(...args);
    await until(() => readdirSync(folder).length > 0, 'the first bytes');
    child.kill('SIGINT');
    assert.deepEqual([(await child).exitCode, readdirSync(folder)], [130, []]);
  };
  const file = `${scratch()}/a.tar.gz`;
  await interrupt(dirname(file), 'archive', 'p.yaml', '-o', file);
  await rig.expect(0, 'archive', 'p.yaml', '-o', file);
  await interrupt(target, 'restore', file, target);
});
