import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { REPOSITORY, Rig } from '../runner/rig.js';

const page = (name) => readFileSync(join(REPOSITORY, name), 'utf8');

test("the README's study is a valid pipeline of six trainings", async () => {
  const files = Object.fromEntries(['train.de', 'train.en', 'test.de', 'test.en'].map((name) => [name, 'Hallo\n']));
  const status = await new Rig(/```yaml\n(.*?)```/s.exec(page('README.md'))[1], files).status();
  assert.equal([...status.jobs.keys()].filter((job) => job.startsWith('train[')).length, 6);
});

test('docs/stages.md is what `graftline stage --markdown` prints', async () => {
  assert.equal(page('docs/stages.md').trimEnd(), (await new Rig('').expect(0, 'stage', '--markdown')).stdout.trimEnd());
});

test('every link within the manual leads to a file, and to its heading', () => {
  const anchorsOf = (name) =>
    page(name)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = globSync(['README.md', 'docs/*.md'], { cwd: REPOSITORY }).flatMap((name) =>
    [...page(name).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(name), path) : name;
        return !existsSync(join(REPOSITORY, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${name}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
